package io.coseal.node;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.node.call.ImportedShares;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One-time keys, in memory only, to which an importing client encrypts this node's share. */
final class ImportKemKeys {
    private static final Duration LIFETIME = Duration.ofMinutes(5);

    private record Inbox(KemEnvelope.Opener opener, ExpiryTimer expiry) {
        void erase() {
            expiry.cancel();
            opener.wipe();
        }
    }

    private final Roster roster;
    private final LocalIdentity local;
    private final Clock clock;

    /** By the key's name, so that there are never more than the administrators have approved. */
    private final Map<String, Inbox> open = new ConcurrentHashMap<>();

    ImportKemKeys(LocalIdentity local, Clock clock) {
        this.clock = clock;
        this.local = local;
        roster = local.roster();
    }

    Signed open(Signed approval) {
        Proposal proposal = roster.approved(approval, clock.instant());
        if (!(proposal.act() instanceof Act.CreateKey order) || order.imported().isEmpty()) {
            throw Problem.REFUSED.because("the approval is not for importing a key");
        }
        KemEnvelope.Opener opener = new KemEnvelope.Opener(Prg.freshBytes(KemEnvelope.Opener.SEED_BYTES));
        Signed inbox = local.sign(new Statement.Inbox(roster.cluster(), approval.digest(), opener.publicKey()));
        Optional.ofNullable(open.put(
                        proposal.key().orElseThrow(),
                        new Inbox(opener, new ExpiryTimer(LIFETIME, () -> expire(opener)))))
                .ifPresent(Inbox::erase);
        return inbox;
    }

    /**
     * Spends the inbox. Only the importer may deliver: another could mix shares of their own with the real ones.
     *
     * @param place this node's in the first signing set
     */
    KeyShare take(Signed approval, Signed delivered, int place) {
        Proposal proposal = approval.unverified(Proposal.class);
        Act.CreateKey order = (Act.CreateKey) proposal.act();
        Statement.Delivery delivery = roster.read(delivered, Statement.Delivery.class);
        Act.Origin origin = order.imported().orElseThrow();
        if (delivered.signersAmong(roster.administrators()).stream()
                        .noneMatch(signer -> signer.name().equals(origin.importer()))
                || !delivery.proposalDigest().equals(approval.digest())) {
            throw Problem.REFUSED.because("the shares are not delivered by the importer that this approval names");
        }
        ImportedShares dealing = Json.read(delivery.dealing().toArray(), ImportedShares.class);
        Inbox inbox =
                Optional.ofNullable(open.remove(proposal.key().orElseThrow())).orElseThrow(ImportKemKeys::stale);
        Optional<byte[]> opened = dealing.shares().stream()
                .skip(place)
                .findFirst()
                .flatMap(parcel -> inbox.opener.open(parcel, approval.digest().toArray()));
        inbox.erase();
        byte[] plain = opened.orElseThrow(ImportKemKeys::stale);
        try {
            FullPublicKey publicKey = FullPublicKey.decodeInFull(
                    TrustSchemes.params(order.spec()), dealing.fullPublicKey().toArray());
            if (!origin.publicKey().equals(order.spec().algorithm().subjectPublicKeyInfo(publicKey.encode()))) {
                throw Problem.REFUSED.because("the shares are not of the public key that was approved");
            }
            return new KeyShare(publicKey, Packing.residues(plain));
        } finally {
            Arrays.fill(plain, (byte) 0);
        }
    }

    private void expire(KemEnvelope.Opener opener) {
        open.values().removeIf(inbox -> inbox.opener.equals(opener));
        opener.wipe();
    }

    private static CosealException stale() {
        return Problem.CONFLICT.because("the share is not for this node's current inbox. Import the key again.");
    }
}
