package io.coseal.signer.cli;

import io.coseal.signer.cluster.FolderLock;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a server in its folder until the process is told to stop. */
final class Foreground {
    private static final Logger LOG = LoggerFactory.getLogger(Foreground.class);

    private Foreground() {}

    static void run(Path folder, Supplier<AutoCloseable> start) {
        FolderLock lock = FolderLock.acquire(folder);
        AutoCloseable server = start.get();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (lock;
                    server) {
                LOG.info("Stopping");
            } catch (Exception e) {
                LOG.error("Could not stop cleanly", e);
            }
        }));
        LOG.info("Running in {}", folder);
        new Semaphore(0).acquireUninterruptibly();
    }
}
