package io.coseal.node.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Keeps a connection to one server, dialling again whenever it is lost. For the I/O thread only. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure leads to the next try.
final class Dialler {
    private static final long REDIAL_MILLIS = 300;
    private static final int CONNECT_MILLIS = 3000;

    private final Bootstrap bootstrap;
    private final EventLoopGroup io;
    private final Supplier<CompletableFuture<InetSocketAddress>> lookup;
    private Optional<Channel> channel = Optional.empty();
    private boolean stopped;

    /** @param lookup must not block */
    Dialler(EventLoopGroup io, ChannelHandler pipeline, Supplier<CompletableFuture<InetSocketAddress>> lookup) {
        this.io = io;
        this.lookup = lookup;
        bootstrap = new Bootstrap()
                .group(io)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .disableResolver()
                .handler(pipeline);
    }

    /** An address that was not found is unresolved, and connecting to it fails like any other try. */
    void dial() {
        lookup.get().thenAcceptAsync(this::connect, io);
    }

    void stop() {
        stopped = true;
        channel.ifPresent(ConnectionHandler::drop);
    }

    private void connect(InetSocketAddress address) {
        if (stopped) {
            return;
        }
        channel = Optional.of(bootstrap.connect(address).channel());
        channel.get().closeFuture().addListener(closed -> {
            if (!io.isShuttingDown()) {
                io.schedule(this::dial, REDIAL_MILLIS, TimeUnit.MILLISECONDS);
            }
        });
    }
}
