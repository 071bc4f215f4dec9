package io.coseal.node;

import io.coseal.node.net.Connection;
import io.coseal.node.net.Endpoint;
import io.coseal.node.net.Frame;
import io.coseal.node.net.LinkPlan;
import io.coseal.node.net.RunMultiplexer;
import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.StorageCheck;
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
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: its sockets, in front of its {@link CallDispatcher}. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    /** A dead peer shows much sooner, through its connection. This is for one that pings but does not work. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Lets the answer to a change of the roster leave, on a connection that the change may end. */
    private static final Executor SHORTLY = CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS);

    private final NodeFolder.Settings settings;
    private final LocalIdentity local;
    private final RunMultiplexer multiplexer;
    private final CallDispatcher dispatcher;
    private final CallServer calls;
    private final StorageCheck storage;
    private final Endpoint endpoint = new Endpoint(new Router());

    /** The links to services and helpers, which learn of a new roster from the nodes. */
    private final Set<Connection> followers = ConcurrentHashMap.newKeySet();

    private Optional<PublicIdentity> provider;
    private boolean closed;

    public Node(NodeFolder folder) {
        this(folder, LocalIdentity.in(folder), Clock.systemUTC());
    }

    /** Opens the folder, and starts listening and dialling. */
    public Node(NodeFolder folder, LocalIdentity local, Clock clock) {
        this.local = local;
        settings = folder.settings();
        provider = providerInRoster();
        multiplexer = new RunMultiplexer(settings.id(), PATIENCE);
        storage = new StorageCheck(folder.path());
        dispatcher = new CallDispatcher(
                folder, local, multiplexer, storage, () -> SHORTLY.execute(this::followRoster), clock);
        calls = new CallServer(dispatcher::answer);
        try {
            endpoint.follow(plan());
        } catch (CosealException e) {
            endpoint.close();
            throw e;
        }
        storage.start();
    }

    /** Lets calls that are under way finish first. */
    @Override
    public synchronized void close() {
        closed = true;
        storage.close();
        calls.close();
        endpoint.close();
        dispatcher.close();
    }

    private synchronized void followRoster() {
        try {
            if (!closed) {
                endpoint.follow(plan());
                Optional<PublicIdentity> before = provider;
                provider = providerInRoster();
                if (before.isPresent() && !before.equals(provider)) {
                    // Groups end with their service's link. None may go on with what a provider dealt that is no longer
                    // trusted.
                    followers.stream()
                            .filter(link -> link.peerId() == Connection.SERVICE)
                            .forEach(Connection::close);
                }
                followers.forEach(this::announceRoster);
            }
        } catch (CosealException e) {
            LOG.error("This node has left the cluster: {}", e.getMessage());
            closed = true;
            endpoint.close();
        }
    }

    private Optional<PublicIdentity> providerInRoster() {
        return local.roster().current().provider().map(NodeEntry::identity);
    }

    private LinkPlan plan() {
        Membership members = local.roster().current();
        NodeEntry self = local.roster().node(settings.id());
        if (!self.identity().equals(local.identity().publicPart())) {
            throw Problem.INVALID.because("the keyring does not hold the roster's identity for node " + self.id()
                    + ". Give it the current roster with 'coseal roster install'.");
        }
        return LinkPlan.ofNode(local.identity(), settings.listenHost(), self, members);
    }

    private void announceRoster(Connection follower) {
        byte[] body = follower.peerId() == Connection.SERVICE
                ? new byte[0]
                : Json.bytes(local.roster().history());
        follower.send(Frame.of(Frame.Kind.ROSTER, UUID.randomUUID(), body));
    }

    /** Sends services' frames to the call server, and all others to the multiplexer. The combiner takes part in runs as a node does. */
    private final class Router implements Connection.Listener {
        @Override
        public void opened(Connection connection) {
            int peer = connection.peerId();
            if (peer == Connection.SERVICE) {
                followers.add(connection);
                return;
            }
            if (peer == Helper.PROVIDER.id() || peer == Helper.COMBINER.id()) {
                followers.add(connection);
                announceRoster(connection);
            }
            if (peer == Helper.PROVIDER.id()) {
                multiplexer.providerListener().opened(connection);
            } else {
                multiplexer.connected(peer, connection);
            }
        }

        @Override
        public void received(Connection connection, Frame frame) {
            if (connection.peerId() == Connection.SERVICE) {
                calls.accept(connection, frame);
            } else if (connection.peerId() == Helper.PROVIDER.id()) {
                multiplexer.providerListener().received(connection, frame);
            } else {
                multiplexer.received(connection.peerId(), frame);
            }
        }

        @Override
        public void closed(Connection connection) {
            followers.remove(connection);
            if (connection.peerId() == Connection.SERVICE) {
                // Closing a group waits for its signing thread, which the I/O thread must not do.
                ForkJoinPool.commonPool()
                        .execute(() -> dispatcher.groups().closeAll(group -> connection.equals(group.owner())));
            } else if (connection.peerId() == Helper.PROVIDER.id()) {
                multiplexer.providerListener().closed(connection);
            } else {
                multiplexer.disconnected(connection.peerId(), connection);
            }
        }
    }
}
