package io.coseal.node.net;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.handler.timeout.IdleStateEvent;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The end of a channel's pipeline: it learns who the peer is from TLS, answers pings, and passes frames on. */
@SuppressWarnings("FutureReturnValueIgnored") // A channel's failures come back to this handler.
final class ConnectionHandler extends SimpleChannelInboundHandler<ByteBuf> {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionHandler.class);
    private static final long PING_MILLIS = 500;
    private static final byte[] NOTHING = {};

    private final SslHandler tls;
    private final Map<PublicIdentity, Integer> accepted;
    private final Connection.Listener listener;
    private final PeerQuota quota;
    private @Nullable Connection connection;
    private boolean announced;
    private boolean failed;

    ConnectionHandler(
            SslHandler tls, Map<PublicIdentity, Integer> accepted, Connection.Listener listener, PeerQuota quota) {
        this.tls = tls;
        this.accepted = accepted;
        this.listener = listener;
        this.quota = quota;
    }

    /** Closes the channel, and passes on nothing more that arrives on it. */
    static void drop(Channel channel) {
        Optional.ofNullable(channel.pipeline().get(ConnectionHandler.class))
                .ifPresent(handler -> handler.failed = true);
        channel.close();
    }

    /** False too while the handshake has not shown who the peer is. */
    boolean isWithOneOf(Map<PublicIdentity, Integer> peers) {
        return connection != null && Objects.equals(peers.get(connection.peer()), connection.peerId());
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws SSLException {
        if (event instanceof SslHandshakeCompletionEvent handshake && handshake.isSuccess()) {
            PublicKey key = tls.engine().getSession().getPeerCertificates()[0].getPublicKey();
            PublicIdentity peer =
                    Tls.holderOf(key, List.copyOf(accepted.keySet())).orElseThrow();
            Connection opened = new Connection(context.channel(), peer, requireNonNull(accepted.get(peer)));
            connection = opened;
            quota.admit(opened.peer(), context.channel());
            Runnable ping = () -> opened.send(Frame.of(Frame.Kind.PING, new UUID(0, System.nanoTime()), NOTHING));
            Future<?> pings = context.executor().scheduleWithFixedDelay(ping, 0, PING_MILLIS, TimeUnit.MILLISECONDS);
            context.channel().closeFuture().addListener(closed -> pings.cancel(false));
        } else if (event instanceof IdleStateEvent && connection != null) {
            LOG.warn("{} has gone silent", connection.peer().name());
            context.close();
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        // Closing takes a moment, in which frames that followed a bad one still arrive.
        if (failed) {
            return;
        }
        Connection open = requireNonNull(connection);
        Frame frame = Frame.decode(bytes);
        // A TLS 1.3 client finishes before the server has judged it, so only a frame shows acceptance.
        if (!announced) {
            announced = true;
            LOG.info("Connected to {}", open.peer().name());
            listener.opened(open);
        }
        switch (frame.kind()) {
            case PING -> open.send(Frame.of(Frame.Kind.PONG, frame.id(), NOTHING));
            case PONG ->
                open.recordRoundTrip(
                        Duration.ofNanos(System.nanoTime() - frame.id().getLeastSignificantBits()));
            default -> listener.received(open, frame);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (connection != null && !failed && quota.isExceededBy(connection.peer())) {
            quota.release(connection.peer(), context.channel());
            throw new CorruptedFrameException("it has too many bytes unfinished or unread");
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (connection != null) {
            connection.wakeSenders();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (connection != null && announced) {
            LOG.info("Lost {}", connection.peer().name());
            connection.wakeSenders();
            listener.closed(connection);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        failed = true;
        if (context.channel().isActive()) {
            Object peer = connection == null
                    ? context.channel().remoteAddress()
                    : connection.peer().name();
            LOG.warn("Closing the connection to {}: {}", peer, Text.brief(String.valueOf(cause.getMessage())));
        }
        context.close();
    }
}
