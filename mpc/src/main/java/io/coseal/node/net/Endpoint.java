package io.coseal.node.net;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.NodeEntry;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One process's sockets. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing and redialling have no result to wait for.
public final class Endpoint implements AutoCloseable {
    private static final long SILENCE_SECONDS = 5;
    private static final long HANDSHAKE_MILLIS = 20_000;
    private static final long REDIAL_MILLIS = 300;
    private static final int CONNECT_MILLIS = 3000;
    private static final int MOST_HANDSHAKES = 64;
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(2 << 20, 4 << 20);

    /** Bouncy Castle's TLS works on arrays, and a direct buffer for each large frame would only be one more copy. */
    private static final ByteBufAllocator HEAP = new PooledByteBufAllocator(false);

    private final Tls tls;
    private final Connection.Listener listener;

    /** One thread, so a listener's calls never overlap. The protocols' own work is done elsewhere. */
    private final EventLoopGroup io =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("links", true), NioIoHandler.newFactory());

    /** Once closed, it closes whatever is added. */
    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);

    private final Set<Channel> handshaking = new LinkedHashSet<>();
    private final PeerQuota quota = new PeerQuota();

    public Endpoint(Identity identity, Connection.Listener listener) {
        this.tls = new Tls(identity);
        this.listener = listener;
    }

    public void listen(String host, int port, List<PublicIdentity> accepted) {
        ChannelFuture bound = new ServerBootstrap()
                .group(io)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(pipeline(false, accepted))
                .bind(host, port)
                .awaitUninterruptibly();
        channels.add(bound.channel());
        if (!bound.isSuccess()) {
            Throwable cause = bound.cause();
            throw Problem.UNAVAILABLE.because(
                    "cannot listen on " + host + ":" + port + ": " + cause.getMessage(), cause);
        }
    }

    /** Keeps a connection to the node, dialling again whenever it is lost. */
    public void dial(NodeEntry node) {
        new Bootstrap()
                .group(io)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .handler(pipeline(true, List.of(node.identity())))
                .connect(node.host(), node.port())
                .channel()
                .closeFuture()
                .addListener(closed -> {
                    if (!io.isShuttingDown()) {
                        io.schedule(() -> dial(node), REDIAL_MILLIS, TimeUnit.MILLISECONDS);
                    }
                });
    }

    @Override
    public void close() {
        // The event loop alone can leave a socket open as it ends.
        channels.close().awaitUninterruptibly(2, TimeUnit.SECONDS);
        io.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    /** TLS is set up only once a socket is connected, since dialling a node that is down must stay cheap. */
    private ChannelHandler pipeline(boolean client, List<PublicIdentity> accepted) {
        return new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                channels.add(channel);
                channel.config()
                        .setAllocator(HEAP)
                        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(2048, 16_384, 1 << 18))
                        .setTcpNoDelay(true)
                        .setWriteBufferWaterMark(UNSENT_BYTES);
                channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelActive(ChannelHandlerContext context) {
                        secure(channel, client, accepted);
                        context.pipeline().remove(this);
                    }
                });
            }
        };
    }

    private void secure(SocketChannel channel, boolean client, List<PublicIdentity> accepted) {
        SslHandler ssl = new SslHandler(tls.engine(client, accepted));
        ssl.setHandshakeTimeoutMillis(HANDSHAKE_MILLIS);
        ssl.setCloseNotifyFlushTimeoutMillis(200);
        // Strangers who open sockets and say nothing lose their places to newer ones.
        handshaking.add(channel);
        ssl.handshakeFuture().addListener(done -> handshaking.remove(channel));
        if (handshaking.size() > MOST_HANDSHAKES) {
            Channel oldest = handshaking.iterator().next();
            handshaking.remove(oldest);
            oldest.close();
        }
        channel.pipeline()
                .addLast(new IdleStateHandler(SILENCE_SECONDS, 0, 0, TimeUnit.SECONDS))
                .addLast(ssl)
                .addLast(new FrameDecoder())
                .addLast(new ConnectionHandler(ssl, accepted, listener, quota));
    }
}
