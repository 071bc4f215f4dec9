package io.coseal.mpc.link;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;

/** Links between threads of one process, for benchmarks and tests. They count what they carry. */
public final class InMemoryLinks implements Links {
    private static final long DEADLINE_SECONDS = 120;

    /** An empty entry says that the sender has left. */
    private final Map<Integer, BlockingQueue<Optional<Message>>> inbox = new HashMap<>();

    private final Map<Integer, InMemoryLinks> network;
    private final int self;
    private final BiFunction<Integer, byte[], byte[]> provider;
    private long bytesSent;
    private long rounds;
    private boolean sentSinceReceiving;

    private InMemoryLinks(
            int self,
            Members members,
            Map<Integer, InMemoryLinks> network,
            BiFunction<Integer, byte[], byte[]> provider) {
        this.provider = provider;
        this.self = self;
        this.network = network;
        members.forEach(id -> inbox.put(id, new LinkedBlockingQueue<>()));
    }

    /**
     * Gives each member's links, in the members' order.
     *
     * @param provider answers a member's request, on that member's thread
     */
    public static List<InMemoryLinks> connect(Members members, BiFunction<Integer, byte[], byte[]> provider) {
        Map<Integer, InMemoryLinks> network = new TreeMap<>();
        members.forEach(id -> network.put(id, new InMemoryLinks(id, members, network, provider)));
        return List.copyOf(network.values());
    }

    @Override
    public int self() {
        return self;
    }

    @Override
    public void send(int to, Message message) {
        bytesSent += message.body().length;
        sentSinceReceiving = true;
        requireNonNull(network.get(to)).queueFrom(self).add(Optional.of(message));
    }

    @Override
    public Message receive(int from) {
        rounds += sentSinceReceiving ? 1 : 0;
        sentSinceReceiving = false;
        try {
            return Optional.ofNullable(queueFrom(from).poll(DEADLINE_SECONDS, TimeUnit.SECONDS))
                    .orElseThrow(() -> new PeerLostException("node " + from + " is silent"))
                    .orElseThrow(() -> new PeerLostException("node " + from + " left the run"));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PeerLostException("interrupted while waiting for node " + from);
        }
    }

    @Override
    public CompletableFuture<byte[]> askProvider(byte[] request) {
        return CompletableFuture.completedFuture(provider.apply(self, request));
    }

    /** Tells the others not to wait for this party. */
    public void leave() {
        network.values().forEach(peer -> peer.queueFrom(self).add(Optional.empty()));
        inbox.values().forEach(queue -> queue.add(Optional.empty()));
    }

    public long bytesSent() {
        return bytesSent;
    }

    /** How often this party has sent and then had to wait. */
    public long rounds() {
        return rounds;
    }

    private BlockingQueue<Optional<Message>> queueFrom(int sender) {
        return requireNonNull(inbox.get(sender));
    }
}
