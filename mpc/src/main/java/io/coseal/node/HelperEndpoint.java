package io.coseal.node;

import static java.util.Objects.requireNonNull;

import io.coseal.node.call.CallEnvelope;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Endpoint;
import io.coseal.node.net.Frame;
import io.coseal.node.net.LinkPlan;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sockets of a provider or a combiner. Only nodes connect, over the same kind of link as between them, and they keep its roster current. */
final class HelperEndpoint implements AutoCloseable {
    /** Called on the I/O thread. Throwing ends that node's connection. */
    interface Listener {
        default void opened(int node, Connection connection) {}

        void received(int node, Connection connection, Frame frame);

        default void closed(int node, Connection connection) {}
    }

    private static final Logger LOG = LoggerFactory.getLogger(HelperEndpoint.class);

    private final NodeFolder.Settings settings;
    private final LocalIdentity local;
    private final Helper role;
    private final Listener listener;

    /** The latest from each node, so that none can crowd out another's. */
    private final Map<Integer, byte[]> rosters = new ConcurrentHashMap<>();

    private final ExecutorService follower =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("roster", true));
    private final Endpoint endpoint = new Endpoint(new Router());

    HelperEndpoint(NodeFolder folder, LocalIdentity local, Helper role, Listener listener) {
        settings = folder.settings();
        this.local = local;
        this.role = role;
        this.listener = listener;
        listen();
    }

    @Override
    public synchronized void close() {
        follower.shutdown();
        endpoint.close();
    }

    /** A helper that has no place in the roster serves no one. */
    private synchronized void listen() {
        Membership members = local.roster().current();
        try {
            NodeEntry self = members.entryOf(role)
                    .filter(entry -> entry.identity().equals(local.identity().publicPart()))
                    .orElseThrow(() -> Problem.INVALID.because(
                            "the roster does not give " + local.identity().name()
                                    + " this role. Give it the current one with 'coseal roster install'."));
            endpoint.follow(LinkPlan.ofHelper(local.identity(), settings.listenHost(), self, members));
        } catch (CosealException e) {
            close();
            throw e;
        }
    }

    private synchronized void follow(int node) {
        int before = local.roster().generation();
        try {
            local.roster().follow(Json.read(requireNonNull(rosters.remove(node)), Roster.History.class));
        } catch (CosealException e) {
            LOG.warn("Refused the roster of node {}: {}", node, e.getMessage());
        }
        if (local.roster().generation() > before && !follower.isShutdown()) {
            listen();
        }
    }

    private final class Router implements Connection.Listener {
        @Override
        public void opened(Connection connection) {
            listener.opened(connection.peerId(), connection);
        }

        @Override
        public void received(Connection connection, Frame frame) {
            int node = connection.peerId();
            if (frame.kind() != Frame.Kind.ROSTER) {
                listener.received(node, connection, frame);
            } else if (frame.body().length > CallEnvelope.LARGEST_CALL) {
                throw new CorruptedFrameException("a roster is too large");
            } else if (rosters.put(node, frame.body()) == null) {
                follower.execute(() -> follow(node));
            }
        }

        @Override
        public void closed(Connection connection) {
            listener.closed(connection.peerId(), connection);
        }
    }
}
