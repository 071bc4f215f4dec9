package io.coseal.signer.ca;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Places for work, of which no one client gets more than half. */
public final class SharedPlaces {
    /** It is given back when it is closed. */
    public record Place(Semaphore own, Semaphore all) implements AutoCloseable {
        @Override
        public void close() {
            all.release();
            own.release();
        }
    }

    private final Semaphore all;
    private final LoadingCache<String, Semaphore> byClient;

    public SharedPlaces(int places) {
        all = new Semaphore(places, true);
        byClient = Caffeine.newBuilder().weakValues().build(client -> new Semaphore(places / 2, true));
    }

    public Place take(String client, Duration patience) {
        Deadline end = Deadline.after(patience);
        Semaphore own = byClient.get(client);
        if (acquire(own, end)) {
            if (acquire(all, end)) {
                return new Place(own, all);
            }
            own.release();
        }
        throw Problem.UNAVAILABLE.because("too many requests at once. Try again later.");
    }

    private static boolean acquire(Semaphore places, Deadline end) {
        try {
            return places.tryAcquire(end.remaining().toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
