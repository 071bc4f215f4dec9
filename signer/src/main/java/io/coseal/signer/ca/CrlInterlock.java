package io.coseal.signer.ca;

import io.coseal.wire.Problem;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/**
 * Keeps a CA's revocations and the signing of its CRL apart, since the nodes refuse a CRL that a revocation has overtaken.
 * It only saves retries, so neither waits long for the other.
 */
@Component
public final class CrlInterlock {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final Map<String, ReadWriteLock> locks = new ConcurrentHashMap<>();

    <T> T revoking(String ca, Supplier<T> work) {
        return holding(lockOf(ca).readLock(), work);
    }

    <T> T signing(String ca, Supplier<T> work) {
        return holding(lockOf(ca).writeLock(), work);
    }

    private ReadWriteLock lockOf(String ca) {
        return locks.computeIfAbsent(ca, any -> new ReentrantReadWriteLock(true));
    }

    private static <T> T holding(Lock lock, Supplier<T> work) {
        try {
            if (!lock.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                return work.get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problem.UNAVAILABLE.because("the service is stopping", e);
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
