package io.coseal.signer.ca;

import io.coseal.signer.store.CaRepository;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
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
 * It only saves retries, so neither waits long for the other. A lock does this within a replica, and a claim in the database between replicas.
 */
@Component
public final class CrlInterlock {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private static final Duration CLAIM_LIFETIME = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(20);

    private final Map<String, ReadWriteLock> locks = new ConcurrentHashMap<>();
    private final CaRepository repository;
    private final Clock clock;

    public CrlInterlock(CaRepository repository, Clock clock) {
        this.repository = repository;
        this.clock = clock;
    }

    <T> T revoking(String ca, Supplier<T> work) {
        Deadline end = Deadline.after(LONGEST_WAIT);
        while (repository.isCrlClaimed(ca, clock.instant(), CLAIM_LIFETIME) && !end.hasPassed()) {
            Pause.of(POLL);
        }
        return holding(lockOf(ca).readLock(), end, work);
    }

    /** Around all tries at one CRL. It waits for another replica's claim to end, or to run out. */
    void claiming(String ca, Runnable work) {
        Deadline end = Deadline.after(CLAIM_LIFETIME);
        Instant claimed = clock.instant();
        while (!repository.claimCrl(ca, claimed, CLAIM_LIFETIME) && !end.hasPassed()) {
            Pause.of(POLL.multipliedBy(5));
            claimed = clock.instant();
        }
        try {
            work.run();
        } finally {
            repository.releaseCrl(ca, claimed);
        }
    }

    <T> T signing(String ca, Supplier<T> work) {
        return holding(lockOf(ca).writeLock(), Deadline.after(LONGEST_WAIT), work);
    }

    private ReadWriteLock lockOf(String ca) {
        return locks.computeIfAbsent(ca, any -> new ReentrantReadWriteLock(true));
    }

    private static <T> T holding(Lock lock, Deadline end, Supplier<T> work) {
        try {
            if (!lock.tryLock(end.remaining().toMillis(), TimeUnit.MILLISECONDS)) {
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
