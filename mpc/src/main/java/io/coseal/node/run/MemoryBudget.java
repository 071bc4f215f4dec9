package io.coseal.node.run;

import io.coseal.wire.Problem;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Places for runs that take much memory. Each is taken before its run is joined, and held until that is closed. */
public final class MemoryBudget {
    /** Less than the peers wait. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Semaphore places;
    private final String whenFull;

    public MemoryBudget(int places, String whenFull) {
        this.places = new Semaphore(places, true);
        this.whenFull = whenFull;
    }

    public int free() {
        return places.availablePermits();
    }

    public EarlyEndDetector join(int weight, Supplier<EarlyEndDetector> joining) {
        if (!take(weight)) {
            throw Problem.UNAVAILABLE.because(whenFull);
        }
        try {
            EarlyEndDetector run = joining.get();
            run.whenClosed(() -> places.release(weight));
            return run;
        } catch (RuntimeException e) {
            places.release(weight);
            throw e;
        }
    }

    private boolean take(int weight) {
        try {
            return places.tryAcquire(weight, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
