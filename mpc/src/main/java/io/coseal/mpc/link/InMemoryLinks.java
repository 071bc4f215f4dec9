package io.coseal.mpc.link;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Links between threads of one process, for benchmarks and tests. They count what they carry, and can delay it. */
public final class InMemoryLinks implements Links {
    /** Answers a member's request, starting on that member's thread. */
    public interface ProviderStandIn {
        CompletableFuture<byte[]> serve(int member, byte[] request);
    }

    /**
     * @param message empty if the sender has left
     * @param round one more than the latest that the sender had received
     */
    private record InFlight(Optional<Message> message, long round, long dueNanos) {}

    private static final Duration DEADLINE = Duration.ofMinutes(10);

    private final Map<Integer, BlockingQueue<InFlight>> inbox = new HashMap<>();
    private final Map<Integer, InMemoryLinks> network;
    private final int self;
    private final ProviderStandIn provider;
    private final long delayNanos;
    private long bytesSent;
    private long rounds;

    private InMemoryLinks(
            int self, NodeSet members, Map<Integer, InMemoryLinks> network, ProviderStandIn provider, Duration delay) {
        this.provider = provider;
        this.self = self;
        this.network = network;
        delayNanos = delay.toNanos();
        members.forEach(id -> inbox.put(id, new LinkedBlockingQueue<>()));
    }

    /**
     * Gives each member's links, in the members' order.
     *
     * @param delay each way, to the provider too
     */
    public static List<InMemoryLinks> connect(NodeSet members, ProviderStandIn provider, Duration delay) {
        Map<Integer, InMemoryLinks> network = new TreeMap<>();
        members.forEach(id -> network.put(id, new InMemoryLinks(id, members, network, provider, delay)));
        return List.copyOf(network.values());
    }

    @Override
    public int self() {
        return self;
    }

    @Override
    public void send(int to, Message message) {
        bytesSent += message.body().length;
        requireNonNull(network.get(to))
                .queueFrom(self)
                .add(new InFlight(Optional.of(message), rounds + 1, System.nanoTime() + delayNanos));
    }

    @Override
    public Message receive(int from) {
        return receive(from, DEADLINE);
    }

    @Override
    public Message receive(int from, Duration patience) {
        try {
            InFlight arrived = Optional.ofNullable(queueFrom(from).poll(patience.toNanos(), TimeUnit.NANOSECONDS))
                    .orElseThrow(() -> new PeerLostException("node " + from + " is silent"));
            Message message =
                    arrived.message.orElseThrow(() -> new PeerLostException("node " + from + " left the run"));
            while (delayNanos > 0 && arrived.dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(arrived.dueNanos - System.nanoTime());
            }
            rounds = Math.max(rounds, arrived.round);
            return message;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PeerLostException("interrupted while waiting for node " + from);
        }
    }

    @Override
    public CompletableFuture<byte[]> askProvider(byte[] request) {
        CompletableFuture<byte[]> answer = provider.serve(self, request);
        return delayNanos == 0
                ? answer
                : answer.thenApplyAsync(
                        bytes -> bytes,
                        CompletableFuture.delayedExecutor(2 * delayNanos, TimeUnit.NANOSECONDS, Runnable::run));
    }

    /** Tells the others not to wait for this party. */
    public void leave() {
        InFlight gone = new InFlight(Optional.empty(), 0, 0);
        network.values().forEach(peer -> peer.queueFrom(self).add(gone));
        inbox.values().forEach(queue -> queue.add(gone));
    }

    public long bytesSent() {
        return bytesSent;
    }

    /** The longest chain of messages, each sent after the last had arrived, that ends at this party. */
    public long rounds() {
        return rounds;
    }

    private BlockingQueue<InFlight> queueFrom(int sender) {
        return requireNonNull(inbox.get(sender));
    }
}
