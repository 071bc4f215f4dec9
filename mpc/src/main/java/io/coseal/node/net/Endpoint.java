package io.coseal.node.net;

import static java.util.Objects.requireNonNull;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.statement.NodeEntry;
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
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One process's sockets. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing and redialling have no result to wait for.
public final class Endpoint implements AutoCloseable {
    private static final long SILENCE_SECONDS = 5;
    private static final long HANDSHAKE_MILLIS = 20_000;

    private static final int MOST_HANDSHAKES = 64;
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(2 << 20, 4 << 20);

    /** Bouncy Castle's TLS works on arrays, and a direct buffer for each large frame would only be one more copy. */
    private static final ByteBufAllocator HEAP = new PooledByteBufAllocator(false);

    static {
        // It takes a stack trace of one buffer in 128.
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    private record InForce(LinkPlan plan, Tls tls) {}

    private final Connection.Listener listener;
    private final UnaryOperator<InetSocketAddress> resolver;

    /** A name server may be slow, so each lookup has a thread of its own. */
    private final ExecutorService lookups = Executors.newCachedThreadPool(new DefaultThreadFactory("lookup", true));

    /** One thread, so a listener's calls never overlap. The protocols' own work is done elsewhere. */
    private final EventLoopGroup io =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("links", true), NioIoHandler.newFactory());

    /** Once closed, it closes whatever is added. */
    private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);

    private final Set<Channel> handshaking = new LinkedHashSet<>();
    private final PeerQuota quota = new PeerQuota();
    private final Map<NodeEntry, Dialler> diallers = new HashMap<>();
    private Optional<Channel> listening = Optional.empty();
    private volatile @Nullable InForce inForce;

    public Endpoint(Connection.Listener listener) {
        this(listener, named -> new InetSocketAddress(named.getHostString(), named.getPort()));
    }

    Endpoint(Connection.Listener listener, UnaryOperator<InetSocketAddress> resolver) {
        this.listener = listener;
        this.resolver = resolver;
    }

    /** Keeps each link that the plan would make again, with the same identities in the same roles, and ends every other. */
    public synchronized void follow(LinkPlan plan) {
        Optional<InForce> before = Optional.ofNullable(inForce);
        Optional<Tls> kept = before.filter(
                        old -> old.plan.self().publicPart().equals(plan.self().publicPart()))
                .map(InForce::tls);
        InForce next = new InForce(plan, kept.orElseGet(() -> new Tls(plan.self())));
        io.submit(() -> switchTo(next, kept.isPresent())).syncUninterruptibly();
        if (!before.flatMap(old -> old.plan.listening()).equals(plan.listening())) {
            listening.ifPresent(socket -> socket.close().awaitUninterruptibly());
            listening = plan.listening().map(resolver).map(this::listen);
        }
    }

    @Override
    public void close() {

        // The event loop alone can leave a socket open as it ends.
        channels.close().awaitUninterruptibly(2, TimeUnit.SECONDS);
        io.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
        lookups.shutdown();
    }

    private void switchTo(InForce next, boolean sameIdentity) {
        inForce = next;
        for (Channel channel : channels) {
            ConnectionHandler link = channel.pipeline().get(ConnectionHandler.class);
            boolean accepted = channel.parent() != null;
            if (link != null && (!sameIdentity || (accepted && !link.isWithOneOf(next.plan.accepted())))) {
                ConnectionHandler.drop(channel);
            }
        }
        for (NodeEntry server : List.copyOf(diallers.keySet())) {
            if (!next.plan.dialled().contains(server)) {
                requireNonNull(diallers.remove(server)).stop();
            }
        }
        next.plan.dialled().forEach(server -> diallers.computeIfAbsent(server, this::dial));
    }

    private Dialler dial(NodeEntry server) {
        InetSocketAddress named = InetSocketAddress.createUnresolved(server.host(), server.port());
        Dialler dialler = new Dialler(
                io,
                pipeline(Optional.of(server)),
                () -> CompletableFuture.supplyAsync(() -> resolver.apply(named), lookups));
        dialler.dial();
        return dialler;
    }

    private Channel listen(InetSocketAddress address) {
        ChannelFuture bound = new ServerBootstrap()
                .group(io)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(pipeline(Optional.empty()))
                .bind(address)
                .awaitUninterruptibly();
        channels.add(bound.channel());
        if (!bound.isSuccess()) {
            Throwable cause = bound.cause();
            String why = address.isUnresolved() ? "there is no such host" : cause.getMessage();
            throw Problem.UNAVAILABLE.because(
                    "cannot listen on " + address.getHostString() + ":" + address.getPort() + ": " + why, cause);
        }
        return bound.channel();
    }

    /** TLS is set up only once a socket is connected, since dialling a node that is down must stay cheap. */
    private ChannelHandler pipeline(Optional<NodeEntry> dialled) {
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
                        secure(channel, dialled);
                        context.pipeline().remove(this);
                    }
                });
            }
        };
    }

    private void secure(SocketChannel channel, Optional<NodeEntry> dialled) {
        InForce now = requireNonNull(inForce);
        Map<PublicIdentity, Integer> accepted =
                dialled.map(server -> Map.of(server.identity(), server.id())).orElse(now.plan.accepted());
        SslHandler ssl = new SslHandler(now.tls.engine(dialled.isPresent(), List.copyOf(accepted.keySet())));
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
