package io.coseal.mpc.node;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.call.Envelope;
import io.coseal.mpc.net.Connection;
import io.coseal.mpc.net.Endpoint;
import io.coseal.mpc.net.Frame;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.Membership;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sockets of a provider or a combiner. Only nodes connect, over the same kind of link as between them, and they keep its roster current. */
final class Outpost implements AutoCloseable {
    /** Called on the I/O thread. Throwing ends that node's connection. */
    interface Visitors {
        default void opened(int node, Connection connection) {}

        void received(int node, Connection connection, Frame frame);

        default void closed(int node, Connection connection) {}
    }

    private static final Logger LOG = LoggerFactory.getLogger(Outpost.class);

    private final NodeFolder.Settings settings;
    private final Seat seat;
    private final Function<Membership, Optional<Roster.NodeEntry>> place;
    private final Visitors visitors;

    /** The latest from each node, so that none can crowd out another's. */
    private final Map<Integer, byte[]> rosters = new ConcurrentHashMap<>();

    private final ExecutorService follower =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("roster", true));
    private Optional<Endpoint> endpoint = Optional.empty();

    Outpost(NodeFolder folder, Seat seat, Function<Membership, Optional<Roster.NodeEntry>> place, Visitors visitors) {
        settings = folder.settings();
        this.seat = seat;
        this.place = place;
        this.visitors = visitors;
        listen();
    }

    @Override
    public synchronized void close() {
        follower.shutdown();
        endpoint.ifPresent(Endpoint::close);
    }

    private synchronized void listen() {
        endpoint.ifPresent(Endpoint::close);
        Membership members = seat.roster().current();
        Roster.NodeEntry self = place.apply(members)
                .filter(entry -> entry.identity().equals(seat.identity().publicPart()))
                .orElseThrow(() -> Problem.INVALID.because(
                        "the roster does not give " + seat.identity().name()
                                + " this role. Give it the current one with 'coseal roster install'."));
        endpoint = Optional.of(new Endpoint(seat.identity(), new Router(members)));
        endpoint.get()
                .listen(
                        settings.listenHost(),
                        self.port(),
                        members.nodes().stream().map(Roster.NodeEntry::identity).toList());
    }

    private synchronized void follow(int node) {
        int before = seat.roster().generation();
        try {
            seat.roster().follow(Json.read(requireNonNull(rosters.remove(node)), Roster.History.class));
        } catch (CosealException e) {
            LOG.warn("Refused the roster of node {}: {}", node, e.getMessage());
        }
        if (seat.roster().generation() > before && !follower.isShutdown()) {
            listen();
        }
    }

    private final class Router implements Connection.Listener {
        private final Membership members;

        Router(Membership members) {
            this.members = members;
        }

        @Override
        public void opened(Connection connection) {
            visitors.opened(nodeAt(connection), connection);
        }

        @Override
        public void received(Connection connection, Frame frame) {
            int node = nodeAt(connection);
            if (frame.kind() != Frame.Kind.ROSTER) {
                visitors.received(node, connection, frame);
            } else if (frame.body().length > Envelope.LARGEST_CALL) {
                throw new CorruptedFrameException("a roster is too large");
            } else if (rosters.put(node, frame.body()) == null) {
                follower.execute(() -> follow(node));
            }
        }

        @Override
        public void closed(Connection connection) {
            visitors.closed(nodeAt(connection), connection);
        }

        private int nodeAt(Connection connection) {
            return members.nodeWith(connection.peer()).orElseThrow();
        }
    }
}
