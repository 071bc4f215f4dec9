package io.coseal.mpc.node;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Envelope;
import io.coseal.mpc.call.Reply;
import io.coseal.mpc.net.Connection;
import io.coseal.mpc.net.Endpoint;
import io.coseal.mpc.net.Frame;
import io.coseal.mpc.net.Switchboard;
import io.coseal.wire.CosealException;
import io.coseal.wire.Documents;
import io.coseal.wire.Identity;
import io.coseal.wire.Problem;
import io.coseal.wire.PublicIdentity;
import io.coseal.wire.Roster;
import io.coseal.wire.StorageKey;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;

/** A running node. */
public final class Node implements AutoCloseable {
    /** A dead peer shows much sooner, through its connection. This is for one that pings but does not work. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Roster roster;
    private final Switchboard switchboard;
    private final AuditLog audit;
    private final ShareStore shares;
    private final Policies policies;
    private final Quarantine quarantine;
    private final Groups groups;
    private final KeyCreator creator;
    private final Administration administration;
    private final RequestSigner signer;
    private final CallServer calls;
    private final Endpoint endpoint;

    /** Opens the folder, and starts listening and dialling. */
    public Node(NodeFolder folder) {
        NodeFolder.Settings settings = Documents.read(folder.settings(), NodeFolder.Settings.class);
        Identity identity = Identity.read(folder.identity());
        roster = Documents.read(folder.roster(), Roster.class);
        Roster.NodeEntry self = roster.node(settings.id());
        if (!self.identity().equals(identity.publicPart())) {
            throw Problem.INVALID.because(folder.identity() + " is not the roster's identity for node " + self.id());
        }

        switchboard = new Switchboard(self.id(), PATIENCE);
        audit = new AuditLog(folder.audit(), identity, roster);
        shares = new ShareStore(folder.shares(), StorageKey.read(folder.storageKey()), self.id());
        policies = new Policies(folder.policies(), roster);
        quarantine = new Quarantine(folder.quarantine(), audit);
        Runs runs = new Runs(self.id(), switchboard, quarantine);
        groups = new Groups(shares, runs);
        creator = new KeyCreator(roster, identity, shares, runs, audit);
        administration = new Administration(roster, identity, shares, policies, quarantine, audit);
        signer = new RequestSigner(roster, policies, audit);
        calls = new CallServer(this::answer);
        endpoint = new Endpoint(identity, new Router());
        connect(self, settings.listenHost());
    }

    @Override
    public void close() {
        endpoint.close();
        groups.closeAll(group -> true);
        calls.close();
    }

    /** Of two nodes, the one with the higher id dials. */
    private void connect(Roster.NodeEntry self, String listenHost) {
        Stream<PublicIdentity> higher =
                roster.nodes().stream().filter(node -> node.id() > self.id()).map(Roster.NodeEntry::identity);
        try {
            endpoint.listen(
                    listenHost,
                    self.port(),
                    Stream.concat(higher, roster.services().stream()).toList());
        } catch (CosealException e) {
            close();
            throw e;
        }
        roster.nodes().stream().filter(node -> node.id() < self.id()).forEach(endpoint::dial);
    }

    private Reply answer(Connection service, Envelope envelope) {
        Call call = envelope.call();
        if (call instanceof Call.Sign sign) {
            return new Reply.Result(signer.sign(groups.get(service, sign.run()), sign, envelope.message()));
        } else if (call instanceof Call.OpenGroup open) {
            groups.open(service, open);
        } else if (call instanceof Call.CloseGroup close) {
            groups.close(service, close.run());
        } else if (call instanceof Call.CreateKey create) {
            return new Reply.Attestation(creator.create(create));
        } else if (call instanceof Call.OpenInbox open) {
            return new Reply.Attestation(creator.inboxes().open(open.approval()));
        } else if (call instanceof Call.CommitKey commit) {
            creator.commit(commit.key());
        } else if (call instanceof Call.Administer act) {
            return new Reply.Attestation(administration.carryOut(act.approval()));
        } else if (call instanceof Call.AttestTerms attest) {
            return new Reply.Attestation(administration.terms(attest.key(), attest.nonce()));
        } else if (call instanceof Call.CatchUpPolicy missed) {
            administration.catchUp(missed.approval(), missed.witnesses());
        } else if (call instanceof Call.AttestLog attest) {
            return new Reply.Attestation(audit.checkpoint(attest.nonce()));
        } else if (call instanceof Call.ReadLog read) {
            return new Reply.Result(audit.read(read.offset()));
        } else if (call instanceof Call.ListKeys) {
            return new Reply.Keys(shares.committed().stream()
                    .map(stored -> new Reply.HeldKey(
                            stored.record(),
                            stored.charter(),
                            policies.of(stored).approval()))
                    .toList());
        } else if (call instanceof Call.Status) {
            return new Reply.Health(switchboard.connectedPeers().ids(), quarantine.sets());
        }
        return new Reply.Done();
    }

    /** Sends other nodes' frames to the switchboard, and services' to the call server. */
    private final class Router implements Connection.Listener {
        @Override
        public void opened(Connection connection) {
            nodeAt(connection).ifPresent(id -> switchboard.connected(id, connection));
        }

        @Override
        public void received(Connection connection, Frame frame) {
            nodeAt(connection)
                    .ifPresentOrElse(id -> switchboard.received(id, frame), () -> calls.accept(connection, frame));
        }

        @Override
        public void closed(Connection connection) {
            nodeAt(connection)
                    .ifPresentOrElse(
                            id -> switchboard.disconnected(id, connection),
                            // Closing a group waits for its signing thread, which the I/O thread must not do.
                            () -> ForkJoinPool.commonPool()
                                    .execute(() -> groups.closeAll(
                                            group -> group.owner().equals(connection))));
        }

        private Optional<Integer> nodeAt(Connection connection) {
            return roster.nodes().stream()
                    .filter(node ->
                            node.identity().name().equals(connection.peer().name()))
                    .map(Roster.NodeEntry::id)
                    .findFirst();
        }
    }
}
