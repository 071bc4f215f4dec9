package io.coseal.mpc.node;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.call.Dealing;
import io.coseal.mpc.call.Parcel;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.wire.Act;
import io.coseal.wire.CosealException;
import io.coseal.wire.Identity;
import io.coseal.wire.Json;
import io.coseal.wire.Problem;
import io.coseal.wire.Proposal;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** One-time keys, in memory only, to which an importing client encrypts this node's share. */
final class Inboxes {
    private final Roster roster;
    private final Identity identity;

    /** By the key's name, so that there are never more than the administrators have approved. */
    private final Map<String, Parcel.Opener> open = new ConcurrentHashMap<>();

    Inboxes(Roster roster, Identity identity) {
        this.roster = roster;
        this.identity = identity;
    }

    Signed open(Signed approval) {
        Proposal proposal = roster.approved(approval);
        if (!(proposal.act() instanceof Act.CreateKey order) || order.imported().isEmpty()) {
            throw Problem.REFUSED.because("the approval is not for importing a key");
        }
        Parcel.Opener opener = new Parcel.Opener(Generator.freshBytes(Parcel.Opener.SEED_BYTES));
        open.put(proposal.key().orElseThrow(), opener);
        return identity.sign(new Statement.Inbox(roster.cluster(), approval.digest(), opener.publicKey()));
    }

    /**
     * Spends the inbox. Only an administrator may deliver, since bad shares would look like a cheating node.
     *
     * @param place this node's in the first signing set
     */
    KeyShare take(Signed approval, Signed delivered, int place) {
        Proposal proposal = approval.unverified(Proposal.class);
        Act.CreateKey order = (Act.CreateKey) proposal.act();
        Statement.Delivery delivery = roster.read(delivered, Statement.Delivery.class);
        if (delivered.signersAmong(roster.administrators()).isEmpty()
                || !delivery.proposalDigest().equals(approval.digest())) {
            throw Problem.REFUSED.because("the shares are not delivered by an administrator, for this approval");
        }
        Dealing dealing = Json.read(delivery.dealing().toArray(), Dealing.class);
        Parcel.Opener opener =
                Optional.ofNullable(open.remove(proposal.key().orElseThrow())).orElseThrow(Inboxes::stale);
        byte[] plain = dealing.shares().stream()
                .skip(place)
                .findFirst()
                .flatMap(parcel -> opener.open(parcel, approval.digest().toArray()))
                .orElseThrow(Inboxes::stale);
        opener.wipe();
        try {
            FullPublicKey publicKey = FullPublicKey.decodeInFull(
                    ParameterSet.named(order.spec().algorithm().toString()),
                    dealing.fullPublicKey().toArray());
            if (!order.imported()
                    .equals(Optional.of(order.spec().algorithm().subjectPublicKeyInfo(publicKey.encode())))) {
                throw Problem.REFUSED.because("the shares are not of the public key that was approved");
            }
            return new KeyShare(publicKey, Packing.residues(plain));
        } finally {
            Arrays.fill(plain, (byte) 0);
        }
    }

    private static CosealException stale() {
        return Problem.CONFLICT.because("the share is not for this node's current inbox. Import the key again.");
    }
}
