package io.coseal.node;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.policy.RateLimit;
import io.coseal.node.record.RecordKeeper;
import io.coseal.node.run.RunAdmission;
import io.coseal.node.run.RunSubject;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.RefreshScheduleStore;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * This node's part in a key's next epoch, as a dealer, a holder or both. One protocol refreshes, repairs
 * and changes the committee.
 */
record Resharer(
        LocalIdentity local,
        Roster roster,
        ShareStore shares,
        PolicyStore policies,
        RefreshScheduleStore schedules,
        RecordKeeper records,
        RunAdmission runs,
        AuditLog audit,
        RateLimit tries,
        Clock clock) {
    /** Each try costs about as much as a new key. */
    static final int TRIES_A_MINUTE = 30;

    /** Gives this node's signature on the new record. A holder signs only once its share is on disk. */
    Signed run(Call.Reshare call) {
        KeyRecord base = roster.chartered(call.base().key(), call.base().charter());
        if (base.spec().trust().isOffline()) {
            throw Problem.INVALID.because("a custodian key gets new shares in a sitting");
        }
        Proposal proposal = authority(call, base);
        Act.Reshare target =
                proposal.act() instanceof Act.Reshare change ? change : Act.Reshare.of(base, base.nodes(), base.spec());
        if (!target.equals(Act.Reshare.of(base, target.nodes(), target.spec()))) {
            throw Problem.REFUSED.because("the approval is for another key");
        }
        NodeSet dealers = new NodeSet(call.dealers());
        if (dealers.size() != base.spec().signers() || !base.nodes().containsAll(call.dealers())) {
            throw Problem.INVALID.because("the dealers are not a signing set of key " + base.name());
        }
        Optional<ShareStore.Stored> held = shares.find(base.name());
        held.ifPresent(stored -> requireNoStepBack(stored, call, base, proposal));
        if (target.nodes().contains(runs.self())) {
            shares.requireRoomAfter(base, call.epoch(), call.approval().digest());
        }
        if (!tries.tryAcquire()) {
            throw Problem.BUSY.because("over " + TRIES_A_MINUTE + " reshares a minute. Try again later.");
        }

        Signed charter = proposal.act() instanceof Act.Reshare
                ? call.approval()
                : call.base().charter();
        long since = proposal.act() instanceof Act.Reshare
                ? call.epoch()
                : base.epoch().since();
        int generation = roster.generation();
        Reshare.Result result = reshare(call, base, generation, dealers, target);
        try {
            Bytes transcript = Bytes.of(result.transcript());
            KeyRecord.Epoch epoch = new KeyRecord.Epoch(
                    call.epoch(), since, call.time(), call.approval().digest(), transcript, result.shareDigests());
            KeyRecord next = new KeyRecord(
                    roster.cluster(),
                    generation,
                    base.name(),
                    target.spec(),
                    target.nodes(),
                    charter.digest(),
                    epoch,
                    base.imported(),
                    base.publicKey());
            Signed acknowledgement = local.sign(next);
            audit.append(AuditEvent.administered(roster, call.approval()));
            result.share().ifPresent(share -> {
                byte[] shared = share.publicKey().encode();
                if (!base.spec().algorithm().subjectPublicKeyInfo(shared).equals(base.publicKey())) {
                    throw Problem.REFUSED.because("the dealers shared another key");
                }
                policies.adopt(next, held, call.base().terms());
                shares.putPending(acknowledgement, charter, share);
            });
            return acknowledgement;
        } finally {
            result.share().ifPresent(KeyShare::wipe);
        }
    }

    /** An approval serves once, since the epoch that it leads to is past the one that it names. */
    private Proposal authority(Call.Reshare call, KeyRecord base) {
        boolean scheduled = call.approval().unverified(Proposal.class).act() instanceof Act.ScheduleRefresh;
        Proposal proposal = scheduled
                ? schedules.accept(base.name(), call.approval())
                : roster.approved(call.approval(), clock.instant());
        boolean allowed = proposal.act() instanceof Act.ScheduleRefresh schedule
                ? proposal.epoch() >= base.epoch().since() && schedule.isDue(base, call.time())
                : (proposal.act() instanceof Act.Refresh || proposal.act() instanceof Act.Reshare)
                        && proposal.epoch() >= base.epoch().number()
                        && call.epoch() > proposal.epoch();
        if (!allowed || !proposal.key().equals(Optional.of(base.name()))) {
            throw Problem.REFUSED.because("the approval does not allow a new epoch of key " + base.name()
                    + " after epoch " + base.epoch().number() + ". Propose it again.");
        }
        // The bound rises by the second, so that no number can use up all later ones.
        if (call.epoch() <= base.epoch().number()
                || call.epoch() > clock.instant().getEpochSecond()
                || Duration.between(call.time(), clock.instant()).abs().compareTo(Statement.CLOCK_SKEW) > 0) {
            throw Problem.REFUSED.because("the new epoch's number or time is out of range. Check the clocks.");
        }
        return proposal;
    }

    /** Nodes that were restored from backups may deal from an older epoch, but only if the administrators know of ours. */
    private void requireNoStepBack(ShareStore.Stored stored, Call.Reshare call, KeyRecord base, Proposal proposal) {
        KeyRecord own = stored.key();
        boolean informed = proposal.epoch() >= own.epoch().number()
                && (proposal.act() instanceof Act.Reshare
                        || (proposal.act() instanceof Act.Refresh
                                && own.charter().equals(base.charter())));
        if (!own.isOfSameKeyAs(base) || (base.precedes(own) && !informed)) {
            throw Problem.CONFLICT.because("it holds another key " + base.name() + ", or a later epoch of it");
        }
        if (!own.spec().withTrustOf(base.spec()).equals(base.spec())) {
            throw Problem.REFUSED.because("the record is of another kind of key");
        }
        // At least one dealer is honest, so its check lets the new holders trust the record and the policy.
        HeldKey mine = new HeldKey(
                stored.record(), stored.charter(), policies.of(stored).approval());
        if (call.dealers().contains(runs.self()) && !mine.isSameAs(call.base())) {
            throw Problem.CONFLICT.because("it holds another epoch or another policy of key " + base.name());
        }
    }

    private Reshare.Result reshare(
            Call.Reshare call, KeyRecord base, int generation, NodeSet dealers, Act.Reshare target) {
        Committee old = new Committee(
                dealers,
                TrustSchemes.of(base.spec().trustInDealingTo(target.spec())),
                base.spec().tolerance());
        Committee committee = TrustSchemes.committee(target.spec(), target.nodes());
        ParameterSet params = TrustSchemes.params(base.spec());
        byte[] task = LabelledHash.of("next epoch")
                .with(Json.bytes(call))
                .with(generation)
                .with(records.digestFor(base))
                .digest();
        // A helper can spoil the run if either side uses it.
        TrustModel trust = committee.trust().helper().isEmpty() ? old.trust() : committee.trust();
        RunSubject subject = new RunSubject(base.name(), dealers.union(committee.members()), trust);
        TrustScheme scheme = committee.scheme();

        List<Bytes> digests = base.shareDigestsOf(dealers.ids());
        Optional<KeyShare> own = Optional.of(runs.self())
                .filter(dealers::contains)
                .map(self ->
                        shares.open(shares.require(base.name(), base.epoch().transcript())));
        try {
            return runs.once(
                    call.run(),
                    subject,
                    List.of(old, committee.firstSigners()),
                    run -> scheme.reshare(run.lane(Run.SIGNING), old, digests, own, committee, params, task));
        } finally {
            own.ifPresent(KeyShare::wipe);
        }
    }
}
