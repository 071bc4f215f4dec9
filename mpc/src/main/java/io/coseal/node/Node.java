package io.coseal.node;

import io.coseal.node.net.Connection;
import io.coseal.node.net.Endpoint;
import io.coseal.node.net.Frame;
import io.coseal.node.net.RunMultiplexer;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: its sockets, in front of its {@link CallDispatcher}. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    /** A dead peer shows much sooner, through its connection. This is for one that pings but does not work. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Lets the answer to a change of the roster leave on the old connection. */
    private static final Executor SHORTLY = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS);

    private final NodeFolder.Settings settings;
    private final LocalIdentity local;
    private final RunMultiplexer multiplexer;
    private final CallDispatcher dispatcher;
    private final CallServer calls;
    private Optional<Endpoint> endpoint = Optional.empty();
    private boolean closed;

    public Node(NodeFolder folder) {
        this(folder, LocalIdentity.in(folder), Clock.systemUTC());
    }

    /** Opens the folder, and starts listening and dialling. */
    public Node(NodeFolder folder, LocalIdentity local, Clock clock) {
        this.local = local;
        settings = folder.settings();
        multiplexer = new RunMultiplexer(settings.id(), PATIENCE);
        dispatcher = new CallDispatcher(folder, local, multiplexer, () -> SHORTLY.execute(this::reconnect), clock);
        calls = new CallServer(dispatcher::answer);
        connect();
    }

    /** Lets calls that are under way finish first. */
    @Override
    public synchronized void close() {
        closed = true;
        calls.close();
        endpoint.ifPresent(Endpoint::close);
        dispatcher.close();
    }

    /** Every link is made anew, so that none outlives the identity that it was made with. */
    private synchronized void reconnect() {
        endpoint.ifPresent(Endpoint::close);
        try {
            if (!closed) {
                connect();
            }
        } catch (CosealException e) {
            LOG.error("This node has left the cluster: {}", e.getMessage());
        }
    }

    /** Of two nodes, the one with the higher id dials. */
    private synchronized void connect() {
        Membership members = local.roster().current();
        NodeEntry self = local.roster().node(settings.id());
        if (!self.identity().equals(local.identity().publicPart())) {
            throw Problem.INVALID.because("the keyring does not hold the roster's identity for node " + self.id()
                    + ". Give it the current roster with 'coseal roster install'.");
        }
        Endpoint opened = new Endpoint(local.identity(), new Router(members));
        Stream<PublicIdentity> higher =
                members.nodes().stream().filter(node -> node.id() > self.id()).map(NodeEntry::identity);
        try {
            List<PublicIdentity> accepted =
                    Stream.concat(higher, members.services().stream()).toList();
            opened.listen(settings.listenHost(), self.port(), accepted);
        } catch (CosealException e) {
            opened.close();
            throw e;
        }
        members.nodes().stream().filter(node -> node.id() < self.id()).forEach(opened::dial);
        members.provider().ifPresent(opened::dial);
        members.combiner().ifPresent(opened::dial);
        endpoint = Optional.of(opened);
    }

    /** Sends other nodes' frames to the multiplexer, and services' to the call server. */
    private final class Router implements Connection.Listener {
        private final Membership members;

        Router(Membership members) {
            this.members = members;
        }

        @Override
        public void opened(Connection connection) {
            if (isProvider(connection) || is(members.combiner(), connection)) {
                byte[] history = Json.bytes(local.roster().history());
                connection.send(Frame.of(Frame.Kind.ROSTER, UUID.randomUUID(), history));
            }
            if (isProvider(connection)) {
                multiplexer.providerListener().opened(connection);
            }
            nodeAt(connection).ifPresent(id -> multiplexer.connected(id, connection));
        }

        @Override
        public void received(Connection connection, Frame frame) {
            if (isProvider(connection)) {
                multiplexer.providerListener().received(connection, frame);
                return;
            }
            nodeAt(connection)
                    .ifPresentOrElse(id -> multiplexer.received(id, frame), () -> calls.accept(connection, frame));
        }

        @Override
        public void closed(Connection connection) {
            multiplexer.providerListener().closed(connection);
            // Closing a group waits for its signing thread, which the I/O thread must not do.
            Runnable closeGroups = () -> dispatcher.groups().closeAll(group -> connection.equals(group.owner()));
            nodeAt(connection)
                    .ifPresentOrElse(
                            id -> multiplexer.disconnected(id, connection),
                            () -> ForkJoinPool.commonPool().execute(closeGroups));
        }

        private boolean isProvider(Connection connection) {
            return is(members.provider(), connection);
        }

        /** The combiner takes part in runs as a node does. */
        private Optional<Integer> nodeAt(Connection connection) {
            return is(members.combiner(), connection)
                    ? Optional.of(Helper.COMBINER.id())
                    : members.nodeWith(connection.peer());
        }

        private static boolean is(Optional<NodeEntry> server, Connection connection) {
            return server.filter(entry -> entry.identity().equals(connection.peer()))
                    .isPresent();
        }
    }
}
