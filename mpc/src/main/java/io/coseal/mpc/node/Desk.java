package io.coseal.mpc.node;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Envelope;
import io.coseal.mpc.call.Reply;
import io.coseal.mpc.net.Caller;
import io.coseal.mpc.net.Network;
import io.coseal.wire.Incidents;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Seat;
import io.coseal.wire.Signed;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** All of a node but its sockets. It hands each of a service's calls to the part that judges it. */
final class Desk {
    private final Seat seat;
    private final Network network;
    private final Runnable onNewRoster;
    private final AuditLog audit;
    private final ShareStore shares;
    private final Policies policies;
    private final Quarantine quarantine;
    private final EarlyEnds earlyEnds;
    private final Installations installations;
    private final Runs runs;
    private final Groups groups;
    private final KeyCreator creator;
    private final Resharer resharer;
    private final Administration administration;
    private final RequestSigner signer;
    private final Sittings sittings;

    Desk(NodeFolder folder, Seat seat, Network network, Runnable onNewRoster) {
        this.seat = seat;
        this.network = network;
        this.onNewRoster = onNewRoster;
        NodeFolder.Settings settings = folder.settings();
        shares = new ShareStore(folder.shares(), seat.sealingKey(), settings.id(), seat.roster());
        audit = new AuditLog(folder.audit(), seat);
        policies = new Policies(folder.policies(), seat.roster());
        quarantine = new Quarantine(folder.quarantine(), audit);
        earlyEnds = new EarlyEnds(folder.earlyEnds(), seat.roster(), audit, InstantSource.system());
        installations = new Installations(folder.installations(), seat);
        Schedules schedules = new Schedules(folder.schedules(), seat.roster(), audit);
        runs = new Runs(settings, network, quarantine, earlyEnds);
        groups = new Groups(shares, runs);
        creator = new KeyCreator(seat, shares, runs, audit);
        resharer = new Resharer(seat, shares, policies, schedules, runs, audit);
        administration = new Administration(seat, shares, policies, schedules, quarantine, audit);
        signer = new RequestSigner(seat.roster(), policies, audit);
        sittings = new Sittings(seat, shares, policies, signer, runs, audit);
    }

    Groups groups() {
        return groups;
    }

    /** Wipes all that is held in memory. */
    void close() {
        groups.closeAll(group -> true);
        sittings.cancelAll();
        runs.close();
    }

    Reply answer(Caller service, Envelope envelope) {
        Call call = envelope.call();
        if (call instanceof Call.Sign sign) {
            return new Reply.Result(signer.sign(groups.get(service, sign.run()), sign, envelope.message()));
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
            return new Reply.RosterHistory(seat.roster().history());
        } else if (call instanceof Call.ReadLog read) {
            return new Reply.Result(audit.read(read.offset()));
        } else if (call instanceof Call.ListKeys) {
            return new Reply.Keys(describe(shares.committed()), describe(shares.pendingSuccessors()));
        } else if (call instanceof Call.Status) {
            return health();
        } else {
            return new Reply.Attestation(attest(call));
        }
        return new Reply.Done();
    }

    private Reply.Health health() {
        Incidents incidents = new Incidents(quarantine.sets(), earlyEnds.counts());
        return new Reply.Health(
                network.connectedPeers().ids(),
                network.reachesProvider(),
                incidents.quarantines().stream()
                        .map(Incidents.QuarantinedSet::nodes)
                        .distinct()
                        .toList(),
                groups.stocks(),
                Optional.of(incidents));
    }

    private List<Reply.HeldKey> describe(List<ShareStore.Stored> held) {
        return held.stream()
                .map(stored -> new Reply.HeldKey(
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

    /** Rule 6: a group dies with its epoch. */
    private void commit(Call.CommitKey call) {
        KeyRecord key = seat.roster().acknowledged(call.key());
        shares.commit(key, call.key(), call.charter());
        groups.closeAll(group ->
                group.stored().key().precedes(key) && !shares.committed().contains(group.stored()));
    }
}
