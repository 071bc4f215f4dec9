package io.coseal.node.net;

import io.coseal.wire.crypto.PublicIdentity;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.TimeUnit;

/** An authenticated connection to one peer. It pings, and closes when the peer has been silent too long. */
public final class Connection implements ServiceLink {
    /** Hears of a connection's life, on its I/O thread: none of these may block. */
    public interface Listener {
        void opened(Connection connection);

        /** Throwing closes the connection. */
        void received(Connection connection, Frame frame);

        void closed(Connection connection);
    }

    /** The {@link #peerId} of a service. */
    public static final int SERVICE = 0;

    private static final Duration SEND_DEADLINE = Duration.ofSeconds(10);
    private static final int ROUND_TRIP_SAMPLES = 16;

    private final Channel channel;
    private final PublicIdentity peer;
    private final int peerId;
    private final Deque<Duration> roundTrips = new ArrayDeque<>();

    Connection(Channel channel, PublicIdentity peer, int peerId) {
        this.peerId = peerId;
        this.channel = channel;
        this.peer = peer;
    }

    public PublicIdentity peer() {
        return peer;
    }

    /** The id of the node or the helper. A connection ends when the roster gives its peer another. */
    public int peerId() {
        return peerId;
    }

    @Override
    public boolean isOpen() {
        return channel.isActive();
    }

    /** The least of the recent round trips, since a busy machine only ever adds to one. */
    public synchronized Duration roundTrip() {
        return roundTrips.stream().min(Comparator.naturalOrder()).orElse(Duration.ZERO);
    }

    /**
     * Waits while the peer is not reading what was sent before, and closes the connection if that lasts.
     * A failure to send shows as {@link Listener#closed}.
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void send(Frame frame) {
        if (makeRoom()) {
            channel.writeAndFlush(frame.encode(), channel.voidPromise());
        }
    }

    /** The same, and wipes the body once it has been encrypted or given up. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void sendSecret(Frame frame) {
        if (makeRoom()) {
            channel.writeAndFlush(frame.encode())
                    .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE)
                    .addListener(done -> frame.wipe());
        } else {
            frame.wipe();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        channel.close();
    }

    synchronized void recordRoundTrip(Duration time) {
        roundTrips.add(time);
        if (roundTrips.size() > ROUND_TRIP_SAMPLES) {
            roundTrips.remove();
        }
    }

    synchronized void wakeSenders() {
        notifyAll();
    }

    /** The I/O thread cannot wait. It sends only in answer to what it reads, and {@link PeerQuota} limits that. */
    private boolean makeRoom() {
        if (!isOpen() || channel.eventLoop().isShuttingDown()) {
            return false;
        }
        boolean hasRoom = channel.eventLoop().inEventLoop() || awaitRoom();
        if (!hasRoom) {
            close();
        }
        return hasRoom;
    }

    private synchronized boolean awaitRoom() {
        long deadline = System.nanoTime() + SEND_DEADLINE.toNanos();
        try {
            while (isOpen() && !channel.isWritable() && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return channel.isWritable();
    }
}
