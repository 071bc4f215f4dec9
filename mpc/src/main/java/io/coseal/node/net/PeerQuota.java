package io.coseal.node.net;

import io.coseal.wire.crypto.PublicIdentity;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Invariant "bounded cost": what one identity can make an endpoint hold, over all of its connections. For the I/O thread only. */
final class PeerQuota {
    /** A service's replicas share one identity. */
    private static final int MOST_CONNECTIONS = 32;

    /** Of frames that are still arriving, and of those that the peer has not read. */
    private static final long MOST_BYTES = 3L * Frame.LARGEST;

    private record Held(Channel channel, FrameDecoder decoder) {
        long bytes() {
            return decoder.bytesHeld() + channel.bytesBeforeWritable();
        }
    }

    private final Map<PublicIdentity, List<Held>> connections = new HashMap<>();

    /** The oldest makes way, as it may be to a process that is gone. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void admit(PublicIdentity peer, Channel channel) {
        List<Held> own = connections.computeIfAbsent(peer, any -> new ArrayList<>());
        own.add(new Held(channel, channel.pipeline().get(FrameDecoder.class)));
        channel.closeFuture().addListener(closed -> release(peer, channel));
        if (own.size() > MOST_CONNECTIONS) {
            own.remove(0).channel.close();
        }
    }

    boolean isExceededBy(PublicIdentity peer) {
        List<Held> held = connections.getOrDefault(peer, List.of());
        return held.stream().mapToLong(Held::bytes).sum() > MOST_BYTES;
    }

    /** A channel takes a moment to close, in which the peer's others must not be charged for it. */
    void release(PublicIdentity peer, Channel channel) {
        connections.getOrDefault(peer, new ArrayList<>()).removeIf(held -> held.channel.equals(channel));
    }
}
