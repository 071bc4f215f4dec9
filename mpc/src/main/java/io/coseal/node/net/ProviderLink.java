package io.coseal.node.net;

import io.netty.handler.codec.CorruptedFrameException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A node's connection to the provider. */
final class ProviderLink implements Connection.Listener {
    private static final long FORGET_SECONDS = 60;

    /** Twice a piece of a garbled circuit, which is the largest. */
    private static final int LARGEST_ANSWER = 2 << 20;

    private final Map<UUID, CompletableFuture<byte[]>> pending = new ConcurrentHashMap<>();
    private volatile @Nullable Connection connection;

    boolean isUp() {
        return connection != null;
    }

    CompletableFuture<byte[]> ask(byte[] request) {
        Connection open = connection;
        if (open == null) {
            return CompletableFuture.failedFuture(new IOException("not connected"));
        }
        UUID id = UUID.randomUUID();
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        pending.put(id, answer);
        open.send(Frame.of(Frame.Kind.CALL, id, request));
        return answer.orTimeout(FORGET_SECONDS, TimeUnit.SECONDS).whenComplete((bytes, failure) -> pending.remove(id));
    }

    @Override
    public void opened(Connection opened) {
        connection = opened;
    }

    @Override
    public void received(Connection from, Frame frame) {
        if (frame.body().length > LARGEST_ANSWER) {
            throw new CorruptedFrameException("an answer of the provider is too large");
        }
        Optional.ofNullable(pending.get(frame.id())).ifPresent(answer -> answer.complete(frame.body()));
    }

    @Override
    public void closed(Connection closed) {
        if (closed.equals(connection)) {
            connection = null;
            pending.values().forEach(answer -> answer.completeExceptionally(new IOException("the link was lost")));
        }
    }
}
