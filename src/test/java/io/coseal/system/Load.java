package io.coseal.system;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Clients that each repeat a step until they are closed. A step that fails fails the test. */
final class Load implements AutoCloseable {
    private final AtomicBoolean running = new AtomicBoolean(true);
    private final List<CompletableFuture<Void>> clients;

    /** @param step gives each client's, by its number */
    Load(int count, IntFunction<Runnable> step) {
        clients = IntStream.range(0, count)
                .mapToObj(step)
                .map(own -> CompletableFuture.runAsync(
                        () -> {
                            while (running.get()) {
                                own.run();
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();
    }

    void assertRunning() {
        clients.forEach(client -> client.getNow(null));
    }

    @Override
    public void close() {
        running.set(false);
        clients.forEach(CompletableFuture::join);
    }
}
