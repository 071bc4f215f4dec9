package io.coseal.node;

import io.coseal.node.acme.ChallengeValidator;
import io.coseal.node.acme.UnmetChallenge;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Network;
import io.coseal.node.net.ServiceLink;
import io.coseal.node.policy.RateLimit;
import io.coseal.node.record.RecordDatabase;
import io.coseal.node.record.RecordKeeper;
import io.coseal.node.run.EarlyEndThrottle;
import io.coseal.node.run.Quarantine;
import io.coseal.node.run.RunAdmission;
import io.coseal.node.store.InstalledChainStore;
import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.RefreshScheduleStore;
import io.coseal.node.store.ShareStore;
import io.coseal.node.store.StorageCheck;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.PoolLevel;
import io.coseal.wire.statement.Signed;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** All of a node but its sockets. It hands each of a service's calls to the part that judges it. */
final class CallDispatcher {
    private final LocalIdentity local;
    private final Network network;
    private final StorageCheck storage;
    private final Clock clock;
    private final Runnable onNewRoster;
    private final AuditLog audit;
    private final ShareStore shares;
    private final PolicyStore policies;
    private final Quarantine quarantine;
    private final EarlyEndThrottle earlyEnds;
    private final InstalledChainStore installations;
    private final RunAdmission runs;
    private final SigningGroups groups;
    private final KeyCreator creator;
    private final Resharer resharer;
    private final Administration administration;
    private final RequestSigner signer;
    private final SittingHandler sittings;
    private final RecordDatabase database;
    private final RecordDispatcher records;
    private final ChallengeValidator challenges;

    CallDispatcher(
            NodeFolder folder,
            LocalIdentity local,
            Network network,
            StorageCheck storage,
            Runnable onNewRoster,
            Clock clock) {
        this.storage = storage;
        this.clock = clock;
        this.local = local;
        this.network = network;
        this.onNewRoster = onNewRoster;
        NodeFolder.Settings settings = folder.settings();
        shares = new ShareStore(folder.shares(), local.sealingKey(), settings.id(), local.roster());
        audit = new AuditLog(folder.audit(), local, clock);
        policies = new PolicyStore(folder.policies(), local.roster(), clock);
        quarantine = new Quarantine(folder.quarantine(), audit, clock);
        earlyEnds = new EarlyEndThrottle(folder.earlyEnds(), local.roster(), audit, clock);
        installations = new InstalledChainStore(folder.installations(), local, clock);
        RefreshScheduleStore schedules = new RefreshScheduleStore(folder.schedules(), local.roster(), audit);
        runs = new RunAdmission(settings.in(local.roster().current()), network, quarantine, earlyEnds);
        groups = new SigningGroups(shares, runs);
        creator = new KeyCreator(local, shares, runs, audit, clock);
        RateLimit tries = new RateLimit(Resharer.TRIES_A_MINUTE, System::nanoTime);
        database = new RecordDatabase(folder);
        RecordKeeper keeper = new RecordKeeper(local, database, audit, this::erase, clock);
        records = new RecordDispatcher(keeper);
        challenges = new ChallengeValidator(local, keeper::acmePolicy, clock);
        resharer = new Resharer(local, local.roster(), shares, policies, schedules, keeper, runs, audit, tries, clock);
        administration =
                new Administration(local, local.roster(), shares, policies, schedules, quarantine, audit, clock);
        signer = new RequestSigner(local.roster(), policies, database, audit, clock);
        sittings = new SittingHandler(local, shares, policies, signer, runs, audit, clock);
    }

    SigningGroups groups() {
        return groups;
    }

    /** Wipes all that is held in memory. */
    void close() {
        groups.closeAll(group -> true);
        sittings.cancelAll();
        runs.close();
        database.close();
    }

    Reply answer(ServiceLink service, CallEnvelope envelope) {
        try {
            return dispatch(service, envelope);
        } catch (CosealException e) {
            if (e.problem() == Problem.INTERNAL
                    && (e.getCause() instanceof IOException || e.getCause() instanceof SQLException)) {
                storage.noteFailure();
            }
            throw e;
        }
    }

    private Reply dispatch(ServiceLink service, CallEnvelope envelope) {
        Call call = envelope.call();
        if (call instanceof Call.Sign sign) {
            return new Reply.Result(signer.sign(groups.get(service, sign.run()), sign, envelope.message()));
        } else if (call instanceof Call.SignAll all) {
            return signer.signAll(groups.get(service, all.run()), all);
        } else if (call instanceof Call.OpenGroup open) {
            groups.open(service, open);
        } else if (call instanceof Call.CloseGroup close) {
            groups.close(service, close.run());
        } else if (call instanceof Call.VetAnswer vet) {
            sittings.vet(vet);
        } else if (call instanceof Call.CloseSitting close) {
            return sittings.close(close);
        } else if (call instanceof Call.CancelSitting cancel) {
            sittings.cancel(cancel.sitting());
        } else if (call instanceof Call.CommitKey commit) {
            commit(commit);
        } else if (call instanceof Call.Install install) {
            installations.take(install.installation());
        } else if (call instanceof Call.CatchUpPolicy missed) {
            administration.catchUp(missed.approval(), missed.witnesses());
        } else if (call instanceof Call.SyncRoster sync) {
            if (administration.follow(sync.history())) {
                onNewRoster.run();
            }
            return new Reply.RosterHistory(local.roster().history());
        } else if (call instanceof Call.ReadLog read) {
            return new Reply.Result(audit.read(read.offset()));
        } else if (call instanceof Call.OnRecord about) {
            return records.answer(about.request(), envelope.message());
        } else if (call instanceof Call.Validate validate) {
            return validate(validate);
        } else if (call instanceof Call.ListSchedules) {
            return new Reply.Schedules(administration.standingSchedules());
        } else if (call instanceof Call.ListKeys) {
            return new Reply.Keys(describe(shares.committed()), describe(shares.pendingSuccessors()));
        } else if (call instanceof Call.Status) {
            return health();
        } else {
            return new Reply.Attestation(attest(call));
        }
        return new Reply.Done();
    }

    private Reply validate(Call.Validate call) {
        try {
            return new Reply.Attestation(challenges.validate(call.ca(), call.challenge(), call.expires()));
        } catch (UnmetChallenge e) {
            return new Reply.Unmet(e.fault(), String.valueOf(e.getMessage()));
        }
    }

    private Reply.Health health() {
        Incidents incidents = new Incidents(quarantine.sets(), earlyEnds.counts());
        List<List<Integer>> sets = incidents.quarantines().stream()
                .map(Incidents.QuarantinedSet::nodes)
                .distinct()
                .toList();
        List<Integer> peers = network.connectedPeers().ids();
        List<PoolLevel> pools = groups.poolLevels();
        return new Reply.Health(
                peers,
                network.reachesProvider(),
                sets,
                pools,
                Optional.of(incidents),
                Optional.of(storage.vitalsAt(clock.instant())),
                Optional.of(runs.progress()));
    }

    private List<HeldKey> describe(List<ShareStore.Stored> held) {
        return held.stream()
                .map(stored -> new HeldKey(
                        stored.record(), stored.charter(), policies.of(stored).approval()))
                .toList();
    }

    private Signed attest(Call call) {
        if (call instanceof Call.CreateKey create) {
            return creator.create(create);
        } else if (call instanceof Call.OpenInbox open) {
            return creator.inboxes().open(open.approval());
        } else if (call instanceof Call.OpenSitting open) {
            return sittings.open(open.sitting());
        } else if (call instanceof Call.Reshare reshare) {
            return resharer.run(reshare);
        } else if (call instanceof Call.Administer act) {
            return administration.carryOut(act.approval());
        } else if (call instanceof Call.AttestTerms attest) {
            return administration.terms(attest.key(), attest.nonce());
        } else if (call instanceof Call.AttestInstallation attest) {
            return installations.attest(attest.ca(), attest.nonce());
        }
        return audit.checkpoint(((Call.AttestLog) call).nonce());
    }

    /** Invariant "fresh secrets": a group dies with its epoch. */
    private void commit(Call.CommitKey call) {
        KeyRecord key = local.roster().acknowledged(call.key());
        shares.commit(key, call.key(), call.charter());
        groups.closeAll(group ->
                group.stored().key().precedes(key) && !shares.committed().contains(group.stored()));
    }

    private void erase(Act.DeleteKey deletion) {
        shares.erase(deletion::isOf);
        groups.closeAll(group -> deletion.isOf(group.stored().key()));
    }
}
