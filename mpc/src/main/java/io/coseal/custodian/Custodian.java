package io.coseal.custodian;

import io.coseal.core.WipeScope;
import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.CustodianAnswer;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** One custodian, on their own machine. They trust their copy of the roster, and nothing in a notice. */
public final class Custodian implements AutoCloseable {
    private final Keyring keyring;
    private final Identity identity;
    private final Roster roster;
    private final CustodianStore vault;
    private final Clock clock;

    public Custodian(Path folder, Keyring keyring, Roster roster, Clock clock) {
        this.clock = clock;
        this.keyring = keyring;
        identity = keyring.newest();
        this.roster = roster;
        vault = new CustodianStore(folder, keyring.sealingKey());
    }

    public Identity identity() {
        return identity;
    }

    /** The epochs of which they hold a share. */
    public List<KeyRecord> held() {
        return vault.records();
    }

    /** Erases the shares that this epoch replaces, if all of its holders have signed it. */
    public void retireBefore(Signed record, Signed charter) {
        KeyRecord latest = roster.chartered(record, charter);
        // Retired identities may be stolen, so an epoch that we have no part in needs today's signatures.
        boolean current = charter.signersAmong(roster.administrators()).size() >= roster.quorum()
                && roster.nodesThatSigned(record).containsAll(latest.nodes());
        if (current || held().contains(latest)) {
            held().stream().filter(key -> key.precedes(latest)).forEach(vault::erase);
        }
    }

    /** Whether they have signed for a later epoch than this sitting's. Only if that one failed is the sitting as it should be. */
    public boolean knowsLaterEpochThan(Sitting sitting) {
        return sitting.baseKey()
                .filter(base -> held().stream().anyMatch(base::precedes))
                .isPresent();
    }

    /** Checks every signature in the notice, so that what the custodian is shown can be believed. */
    public void examine(SittingNotice notice) {
        roster.follow(notice.roster());
        Sitting sitting = notice.sitting();
        if (notice.newShares().isPresent()) {
            recordIn(sitting, notice.newShares().get());
            return;
        }
        sitting.requireInOrder(roster, clock.instant());
        notice.inboxKeys(roster);
        sitting.base().ifPresent(base -> retireBefore(base.key(), base.charter()));
        if (!lends(sitting) && !sitting.receivers().contains(identity.publicPart())) {
            throw Problem.NOT_FOUND.because(identity.name() + " holds no share of this epoch of key "
                    + sitting.keyName() + ", and is to get none");
        }
    }

    /** The custodian's one message. */
    public Signed answer(SittingNotice notice) {
        examine(notice);
        Sitting sitting = notice.sitting();
        if (notice.newShares().isPresent()) {
            return collect(sitting, notice.newShares().get());
        }
        Optional<SplitShare> halves = lends(sitting) ? Optional.of(split(notice)) : Optional.empty();
        Optional<Bytes> inbox =
                sitting.receivers().contains(identity.publicPart()) ? Optional.of(inboxKey(sitting)) : Optional.empty();
        return identity.sign(new Statement.Answer(
                roster.cluster(),
                sitting.digest(),
                Bytes.of(Json.bytes(new CustodianAnswer(identity.publicPart(), halves, inbox)))));
    }

    /** Wipes the keyring. */
    @Override
    public void close() {
        keyring.close();
    }

    private Bytes inboxKey(Sitting sitting) {
        try (KemEnvelope.Opener inbox = vault.inboxFor(sitting)) {
            return inbox.publicKey();
        }
    }

    private boolean lends(Sitting sitting) {
        return sitting.baseKey().filter(held()::contains).isPresent();
    }

    private SplitShare split(SittingNotice notice) {
        Sitting sitting = notice.sitting();
        KeyShare share = vault.open(sitting.baseKey().orElseThrow());
        try {
            int point = sitting.lenders().orElseThrow().pointOf(identity.publicPart());
            return SplitShare.of(share, point, sitting.digest(), sitting.nodes(), notice.inboxKeys(roster));
        } finally {
            share.wipe();
        }
    }

    /** Invariant "no lost key": the share is on disk before the custodian signs for it. */
    private Signed collect(Sitting sitting, Reply.NewShares dealt) {
        KeyRecord key = recordIn(sitting, dealt);
        if (!held().contains(key)) {
            int point = key.spec().custody().orElseThrow().pointOf(identity.publicPart());
            try (WipeScope scratch = new WipeScope()) {
                KemEnvelope.Opener inbox = scratch.add(vault.inboxFor(sitting));
                KeyShare share = dealt.handover()
                        .collect(inbox, point, sitting.digest(), sitting.nodes(), sitting.params())
                        .orElseThrow(() -> Problem.REFUSED.because(
                                "the share for " + identity.name() + " fails its check, so one of nodes "
                                        + sitting.nodes() + " dealt it wrongly. Tell the administrators."));
                vault.put(key, scratch.add(share));
            }
        }
        vault.eraseInbox(sitting);
        return identity.countersign(dealt.record());
    }

    private KeyRecord recordIn(Sitting sitting, Reply.NewShares dealt) {
        KeyRecord key = roster.signedByItsNodes(dealt.record());
        if (!sitting.receivers().contains(identity.publicPart())
                || !key.equals(sitting.record(key.generation(), dealt.handover()))
                || sitting.baseKey().filter(base -> !base.precedes(key)).isPresent()) {
            throw Problem.REFUSED.because(
                    "the new shares are not those of this sitting, or none is for " + identity.name());
        }
        if (!held().contains(key) && !vault.hasInbox(sitting)) {
            throw Problem.REFUSED.because(
                    identity.name() + " did not answer this sitting on this machine, so cannot open the share");
        }
        return key;
    }
}
