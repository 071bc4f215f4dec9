package io.coseal.signer.cli;

import io.coseal.signer.cluster.FolderLock;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Runs a server in its folder until the process is told to stop. */
final class Foreground {
    private Foreground() {}

    static void run(Console console, Path folder, Supplier<AutoCloseable> start) {
        FolderLock lock = FolderLock.acquire(folder);
        AutoCloseable server = start.get();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (lock;
                    server) {
                console.progress("Stopping.");
            } catch (Exception e) {
                console.progress("error: could not stop cleanly: " + e);
            }
        }));
        console.progress("Running in " + folder + ".");
        new Semaphore(0).acquireUninterruptibly();
    }
}
