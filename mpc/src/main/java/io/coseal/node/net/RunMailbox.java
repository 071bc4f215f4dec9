package io.coseal.node.net;

import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.NodeEntry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** What has arrived for one run, by sender and lane. It may fill before this node has joined the run. */
final class RunMailbox {
    private record Source(int peer, int lane) {}

    private final Map<Source, Deque<Message>> queues = new HashMap<>();
    private final Map<Integer, Long> bytesFrom = new HashMap<>();
    private final Map<Integer, String> gone = new HashMap<>();
    private final long created = System.nanoTime();
    private final int opener;
    private Optional<NodeSet> members = Optional.empty();
    private final Map<Integer, Long> lastProgress = new HashMap<>();
    private List<NodeSet> working = List.of();
    private Deadline progressCounts = Deadline.after(Duration.ofNanos(-1));
    private boolean closed;

    /** @param opener the node whose frame, or whose joining, came first */
    RunMailbox(int opener) {
        this.opener = opener;
    }

    /** Each message counts for a little more than its body, so that empty ones are bounded too. */
    private static long weight(Message message) {
        return message.body().length + 64L;
    }

    synchronized void put(int peer, int lane, Message message) {
        if (isGone(peer) || isOutsider(peer)) {
            wipe(message);
        } else {
            queues.computeIfAbsent(new Source(peer, lane), source -> new ArrayDeque<>())
                    .add(message);
            bytesFrom.merge(peer, weight(message), Long::sum);
            notifyAll();
        }
    }

    /** What the peer sent before it went can still be taken. */
    synchronized Message take(int peer, int lane, Duration patience) {
        long start = System.nanoTime();
        Deque<Message> queue = queues.computeIfAbsent(new Source(peer, lane), source -> new ArrayDeque<>());
        try {
            while (queue.isEmpty() && !isGone(peer) && nanosLeft(start, patience) > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, nanosLeft(start, patience));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (closed) {
            throw new PeerLostException("the run has ended");
        }
        if (queue.isEmpty()) {
            throw new PeerLostException(
                    NodeEntry.nameOf(peer) + " " + gone.getOrDefault(peer, "did not answer in time"));
        }
        Message message = queue.remove();
        bytesFrom.merge(peer, -weight(message), Long::sum);
        return message;
    }

    synchronized void followProgressOf(List<NodeSet> sets, Duration longest) {
        working = sets;
        progressCounts = Deadline.after(longest);
    }

    synchronized void noteProgress(int peer) {
        if (!progressCounts.hasPassed()) {
            lastProgress.put(peer, System.nanoTime());
        }
    }

    synchronized void awaitAny() {
        try {
            while (!closed && gone.isEmpty() && queues.values().stream().allMatch(Deque::isEmpty)) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    synchronized void peerGone(int peer, String how) {
        if (!isOutsider(peer)) {
            gone.putIfAbsent(peer, how);
            notifyAll();
        }
    }

    synchronized boolean isGone(int peer) {
        return closed || gone.containsKey(peer);
    }

    synchronized long bytesFrom(int peer) {
        return bytesFrom.getOrDefault(peer, 0L);
    }

    /** False if this node had joined already. Drops whatever came from nodes outside the run. */
    synchronized boolean join(NodeSet run) {
        if (members.isPresent()) {
            return false;
        }
        members = Optional.of(run);
        queues.keySet().removeIf(source -> isOutsider(source.peer));
        bytesFrom.keySet().removeIf(this::isOutsider);
        gone.keySet().removeIf(this::isOutsider);
        return true;
    }

    synchronized boolean isUnclaimedFrom(int peer) {
        return members.isEmpty() && opener == peer;
    }

    synchronized boolean isUnclaimedAfter(Duration time) {
        return members.isEmpty() && System.nanoTime() - created > time.toNanos();
    }

    /** False if it was closed already. */
    synchronized boolean close() {
        boolean first = !closed;
        closed = true;
        queues.values().forEach(queue -> queue.forEach(RunMailbox::wipe));
        queues.clear();
        notifyAll();
        return first;
    }

    /** The wait starts anew whenever all members of a working set have reported progress. */
    private long nanosLeft(long start, Duration patience) {
        long now = System.nanoTime();
        long waited = now - start;
        for (NodeSet set : working) {
            waited = Math.min(
                    waited,
                    set.ids().stream()
                            .mapToLong(member -> now - lastProgress.getOrDefault(member, start))
                            .max()
                            .orElse(waited));
        }
        return patience.toNanos() - waited;
    }

    private boolean isOutsider(int peer) {
        return members.filter(run -> !run.contains(peer)).isPresent();
    }

    /** No one will read it, and it may be a share. */
    private static void wipe(Message message) {
        Arrays.fill(message.body(), (byte) 0);
    }
}
