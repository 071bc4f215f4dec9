package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Endpoint;
import io.coseal.node.net.Frame;
import io.coseal.node.net.LinkPlan;
import io.coseal.node.net.Network;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.DependsOn;
import org.springframework.stereotype.Component;

/** One connection to each node, with any number of calls in flight. */
@Component
@DependsOn("taskScheduler") // So that it closes first, and tasks that wait for nodes end while they can still write.
public final class NodeClient implements AutoCloseable {
    /** Longer than a node waits for a peer, so that its own account of a failure comes first. */
    static final Duration CALL_TIME = Duration.ofSeconds(25);

    private static final Duration STATUS_TIME = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(NodeClient.class);
    private static final int MESH_POLLS = 40;

    private record Pending(Connection connection, CompletableFuture<Reply> reply) {}

    private final Roster roster;
    private final LocalIdentity local;
    private final Endpoint endpoint = new Endpoint(new Replies());
    private boolean closed;
    private final Map<Integer, Connection> connections = new ConcurrentHashMap<>();
    private final Map<UUID, Pending> pending = new ConcurrentHashMap<>();
    private final AtomicBoolean rosterNews = new AtomicBoolean();
    private volatile Runnable onConnect = () -> {};

    public NodeClient(LocalIdentity local) {
        this.local = local;
        roster = local.roster();
    }

    /** @param onConnect must not block */
    public void dial(Runnable onConnect) {
        this.onConnect = onConnect;
        redial();
    }

    /** Whether a node has said that it has a new roster, since this was last asked. */
    public boolean takeRosterNews() {
        return rosterNews.getAndSet(false);
    }

    /** Gives the nodes any changes to the roster that they lack, takes any that they have, and makes links to match. */
    public List<Integer> syncRoster(Roster.History proposed) {
        Map<Integer, Reply.RosterHistory> replies =
                callAll(up(), new Call.SyncRoster(proposed)).of(Reply.RosterHistory.class);
        replies.forEach((node, reply) -> {
            try {
                roster.follow(reply.history());
            } catch (CosealException e) {
                LOG.warn("Node {} has a roster that cannot be followed: {}", node, e.getMessage());
            }
        });
        redial();
        replies.values()
                .removeIf(reply ->
                        reply.history().changes().size() < proposed.changes().size());
        return List.copyOf(replies.keySet());
    }

    /** Waits a little for these nodes to be up and to reach each other. */
    public void awaitMesh(List<Integer> nodes) {
        for (int tries = 0; tries < MESH_POLLS && !status().isMeshed(nodes); tries++) {
            Pause.of(Duration.ofMillis(250));
        }
    }

    private synchronized void redial() {
        if (!closed) {
            endpoint.follow(LinkPlan.ofService(local.identity(), roster.current()));
        }
    }

    public List<Integer> up() {
        return connections.keySet().stream().sorted().toList();
    }

    public Api.ClusterStatus status() {
        NodeReplies answers = NodeReplies.all(ask(roster.nodeIds(), CallEnvelope.of(new Call.Status())), STATUS_TIME);
        Map<Integer, Reply.Health> healthy = answers.of(Reply.Health.class);
        return new Api.ClusterStatus(roster.nodeIds().stream()
                .map(id -> describe(id, healthy.get(id)))
                .toList());
    }

    /** @throws CosealException unless the node gives a reply of that kind */
    public <T extends Reply> T call(int node, Call call, Class<T> kind) {
        NodeReplies answers = callAll(List.of(roster.node(node).id()), call);
        return Optional.ofNullable(answers.of(kind).get(node)).orElseThrow(answers::failure);
    }

    /** @throws CosealException if the node fails, or is silent */
    public Reply call(int node, CallEnvelope envelope) {
        NodeReplies answers = NodeReplies.all(ask(List.of(node), envelope), CALL_TIME);
        return Optional.ofNullable(answers.replies().get(node))
                .filter(reply -> !(reply instanceof Reply.Failure))
                .orElseThrow(answers::failure);
    }

    /** What each node that is up says that it holds. */
    Map<Integer, Reply.Keys> heldKeys() {
        return callAll(up(), new Call.ListKeys()).of(Reply.Keys.class);
    }

    /** Waits for no answer. */
    public void tellAll(Call call) {
        ask(up(), CallEnvelope.of(call));
    }

    public NodeReplies callAll(List<Integer> nodes, Call call) {
        return NodeReplies.all(ask(nodes, CallEnvelope.of(call)), CALL_TIME);
    }

    NodeReplies runJointly(List<Integer> nodes, CallEnvelope envelope, Duration time) {
        return NodeReplies.untilFailure(ask(nodes, envelope), time);
    }

    /**
     * For a new key or epoch, which takes as long as the machines need. Each node ends the run once a peer makes no progress.
     *
     * @param holders who finish last, and together
     */
    NodeReplies runOneOff(List<Integer> nodes, List<Integer> holders, Call call, Duration longest) {
        Map<Integer, CompletableFuture<Reply>> calls = ask(nodes, CallEnvelope.of(call));
        NodeReplies.awaitFailureOrAnyOf(holders, calls, longest);
        return NodeReplies.untilFailure(calls, CALL_TIME);
    }

    /** The futures never fail: a lost node gives a {@link Reply.Failure}. */
    Map<Integer, CompletableFuture<Reply>> ask(List<Integer> nodes, CallEnvelope envelope) {
        byte[] body = envelope.encode();
        Map<Integer, CompletableFuture<Reply>> replies = new TreeMap<>();
        nodes.forEach(node -> replies.put(node, ask(node, body)));
        return replies;
    }

    @Override
    public synchronized void close() {
        closed = true;
        endpoint.close();
    }

    private CompletableFuture<Reply> ask(int node, byte[] body) {
        Connection connection = connections.get(node);
        if (connection == null) {
            return CompletableFuture.completedFuture(unavailable("it is down"));
        }
        UUID id = UUID.randomUUID();
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        pending.put(id, new Pending(connection, reply));
        connection.send(Frame.of(Frame.Kind.CALL, id, body));
        if (!connection.isOpen()) {
            reply.complete(unavailable("it is down"));
        }
        return reply.completeOnTimeout(
                        unavailable("it did not answer in time"),
                        Network.LONGEST_ONE_OFF.plus(CALL_TIME).toSeconds(),
                        TimeUnit.SECONDS)
                .whenComplete((answer, error) -> pending.remove(id));
    }

    private static Api.NodeStatus describe(int id, Reply.@Nullable Health up) {
        if (up == null) {
            return new Api.NodeStatus(
                    id,
                    false,
                    List.of(),
                    false,
                    List.of(),
                    List.of(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty());
        }
        return new Api.NodeStatus(
                id,
                true,
                up.connectedPeers(),
                up.reachesProvider(),
                up.quarantinedSets(),
                up.stocks(),
                up.incidents(),
                up.vitals(),
                up.progress());
    }

    private static Reply unavailable(String why) {
        return new Reply.Failure(Problem.UNAVAILABLE, why);
    }

    private final class Replies implements Connection.Listener {

        @Override
        public void opened(Connection connection) {
            connections.put(connection.peerId(), connection);
            onConnect.run();
        }

        @Override
        public void received(Connection connection, Frame frame) {
            Pending call = pending.get(frame.id());
            if (frame.kind() == Frame.Kind.REPLY && call != null && call.connection.equals(connection)) {
                call.reply.complete(Json.read(frame.body(), Reply.class));
            } else if (frame.kind() == Frame.Kind.ROSTER) {
                rosterNews.set(true);
            }
        }

        @Override
        public void closed(Connection connection) {
            connections.remove(connection.peerId(), connection);
            pending.values().stream()
                    .filter(call -> call.connection.equals(connection))
                    .forEach(call -> call.reply.complete(unavailable("it went down")));
        }
    }
}
