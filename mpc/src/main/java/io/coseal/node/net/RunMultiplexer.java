package io.coseal.node.net;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.NodeEntry;
import io.netty.handler.codec.CorruptedFrameException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Carries any number of runs over a node's one connection to each other node. */
public final class RunMultiplexer implements Network {
    /** Protocols move in step, so an honest peer is never more than a few messages ahead. */
    private static final long MOST_BYTES_FROM_A_PEER = 48 << 20;

    private static final int MOST_EARLY_RUNS_FROM_A_PEER = 64;
    private static final int REPORTS_PER_WAIT = 10;
    private static final int REMEMBERED_RUNS = 16_384;

    private final int self;
    private final Duration patience;
    private final Map<Integer, Connection> connections = new ConcurrentHashMap<>();
    private final ProviderLink provider = new ProviderLink();
    private final Map<UUID, RunMailbox> mailboxes = new HashMap<>();

    /** Late frames of an ended run are dropped, and its id is not taken again. */
    private final Set<UUID> ended = new LinkedHashSet<>();

    /** @param patience how long to wait for any one message */
    public RunMultiplexer(int self, Duration patience) {
        this.self = self;
        this.patience = patience;
    }

    @Override
    public NodeSet connectedPeers() {
        return new NodeSet(List.copyOf(connections.keySet()));
    }

    @Override
    public Duration slowestRoundTrip(NodeSet members) {
        return members.ids().stream()
                .map(connections::get)
                .filter(Objects::nonNull)
                .map(Connection::roundTrip)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    @Override
    public Run join(UUID id, NodeSet members) {
        return joinOneOff(id, members, List.of());
    }

    /** A run keeps the connections that it starts with: after a new one, messages may be missing. */
    @Override
    public synchronized Run joinOneOff(UUID id, NodeSet members, List<NodeSet> signingSets) {
        Map<Integer, Connection> peers = new HashMap<>();
        for (int peer : members.without(self)) {
            Connection connection = connections.get(peer);
            if (connection == null) {
                throw new PeerLostException(NodeEntry.nameOf(peer) + " cannot be reached");
            }
            peers.put(peer, connection);
        }
        if (ended.contains(id)
                || !mailboxes.computeIfAbsent(id, run -> new RunMailbox(self)).join(members)) {
            throw new DisagreementException("the run's id has been used before");
        }
        RunMailbox mailbox = requireNonNull(mailboxes.get(id));
        mailbox.followProgressOf(
                signingSets.stream().filter(set -> !set.contains(self)).toList(), LONGEST_ONE_OFF);
        return new NetworkRun(
                id,
                mailbox,
                peers,
                signingSets.stream().anyMatch(set -> set.contains(self) && set.size() < members.size()));
    }

    @Override
    public boolean reachesProvider() {
        return provider.isUp();
    }

    /** Takes the frames of the connection to the provider. */
    public Connection.Listener providerListener() {
        return provider;
    }

    public synchronized void connected(int peer, Connection connection) {
        Connection old = connections.get(peer);
        if (old != null) {
            disconnected(peer, old);
            old.close();
        }
        connections.put(peer, connection);
    }

    public synchronized void disconnected(int peer, Connection connection) {
        if (connections.remove(peer, connection)) {
            mailboxes.values().forEach(mailbox -> mailbox.peerGone(peer, "lost its link"));
        }
    }

    /** @throws CorruptedFrameException if the peer broke the format or a limit */
    public synchronized void received(int peer, Frame frame) {
        if (ended.contains(frame.id())) {
            frame.wipe();
            return;
        }
        RunMailbox mailbox = mailboxes.containsKey(frame.id()) ? mailboxes.get(frame.id()) : early(peer, frame.id());
        Optional<Topic> topic = Topic.ofCode(frame.topic());
        if (frame.kind() == Frame.Kind.LEAVE) {
            mailbox.peerGone(peer, "left the run");
        } else if (frame.kind() == Frame.Kind.PROGRESS) {
            mailbox.noteProgress(peer);
        } else if (frame.kind() != Frame.Kind.MESSAGE || frame.lane() >= Run.LANES || topic.isEmpty()) {
            throw new CorruptedFrameException("a frame does not belong between nodes");
        } else if (unread(peer) + frame.body().length > MOST_BYTES_FROM_A_PEER) {
            throw new CorruptedFrameException("the peer has sent too far ahead");
        } else {
            mailbox.put(peer, frame.lane(), new Message(topic.get(), frame.body()));
        }
    }

    private long unread(int peer) {
        return mailboxes.values().stream()
                .mapToLong(mailbox -> mailbox.bytesFrom(peer))
                .sum();
    }

    /** A peer may hear from the service before this node does. */
    private RunMailbox early(int peer, UUID id) {
        forgetAll(mailbox -> mailbox.isUnclaimedAfter(patience));
        Predicate<RunMailbox> fromPeer = mailbox -> mailbox.isUnclaimedFrom(peer);
        if (mailboxes.values().stream().filter(fromPeer).count() >= MOST_EARLY_RUNS_FROM_A_PEER) {
            forgetAll(fromPeer);
        }
        RunMailbox mailbox = new RunMailbox(peer);
        mailboxes.put(id, mailbox);
        return mailbox;
    }

    /** Such a run has lost messages, so joining it later would make an honest peer look like a cheater. */
    private void forgetAll(Predicate<RunMailbox> which) {
        mailboxes.entrySet().stream()
                .filter(run -> which.test(run.getValue()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::forget);
    }

    private synchronized void forget(UUID id) {
        requireNonNull(mailboxes.remove(id)).close();
        ended.add(id);
        if (ended.size() > REMEMBERED_RUNS) {
            ended.remove(ended.iterator().next());
        }
    }

    private final class NetworkRun implements Run {
        private final UUID id;
        private final RunMailbox mailbox;
        private final Map<Integer, Connection> peers;
        private final boolean keepsOthersWaiting;
        private volatile Deadline nextReport = Deadline.after(patience.dividedBy(REPORTS_PER_WAIT));

        NetworkRun(UUID id, RunMailbox mailbox, Map<Integer, Connection> peers, boolean keepsOthersWaiting) {
            this.keepsOthersWaiting = keepsOthersWaiting;
            this.id = id;
            this.mailbox = mailbox;
            this.peers = peers;
        }

        @Override
        public Links lane(int number) {
            return new Links() {
                @Override
                public int self() {
                    return self;
                }

                @Override
                public void send(int to, Message message) {
                    reportProgress();
                    Frame frame = new Frame(
                            Frame.Kind.MESSAGE, id, number, message.topic().code(), message.body());
                    if (mailbox.isGone(to)) {
                        if (message.secret()) {
                            frame.wipe();
                        }
                    } else if (message.secret()) {
                        requireNonNull(peers.get(to)).sendSecret(frame);
                    } else {
                        requireNonNull(peers.get(to)).send(frame);
                    }
                }

                @Override
                public CompletableFuture<byte[]> askProvider(byte[] request) {
                    return provider.ask(request);
                }

                @Override
                public Message receive(int from, Duration shorter) {
                    return mailbox.take(from, number, shorter);
                }

                @Override
                public void awaitAny() {
                    mailbox.awaitAny();
                }

                @Override
                public Message receive(int from) {
                    return mailbox.take(from, number, patience);
                }
            };
        }

        @Override
        public void close() {
            if (mailbox.close()) {
                forget(id);
                tellAll(Frame.Kind.LEAVE);
            }
        }

        /** Only along with a real message, so that members who wait for each other still time out. */
        private void reportProgress() {
            if (keepsOthersWaiting && nextReport.hasPassed()) {
                nextReport = Deadline.after(patience.dividedBy(REPORTS_PER_WAIT));
                tellAll(Frame.Kind.PROGRESS);
            }
        }

        private void tellAll(Frame.Kind kind) {
            peers.values().forEach(peer -> peer.send(Frame.of(kind, id, new byte[0])));
        }
    }
}
