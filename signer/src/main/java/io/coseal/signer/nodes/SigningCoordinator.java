package io.coseal.signer.nodes;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.stereotype.Component;

/** Gets signatures from the nodes, one at a time for each key, and refuses quickly when too many wait. */
@Component
public final class SigningCoordinator {
    private static final int MOST_WAITING = 32;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);

    private record KeyQueue(Semaphore places, Lock turn, KeySession session) {}

    private final NodeClient client;

    private final MeterRegistry metrics;
    private final Map<String, KeyQueue> queues = new ConcurrentHashMap<>();
    private final KeyRegistry keys;

    public SigningCoordinator(NodeClient client, KeyRegistry keys, MeterRegistry metrics) {
        this.client = client;
        this.keys = keys;
        this.metrics = metrics;
    }

    void requireRoom(String key) {
        if (queueOf(key).places.availablePermits() == 0) {
            throw busy(key);
        }
    }

    Bytes sign(SigningJob order, Runnable onDoubt) {
        long arrival = System.nanoTime();
        KeyQueue queue = queueOf(order.key().name());
        if (!queue.places.tryAcquire()) {
            throw busy(order.key().name());
        }
        try {
            if (!queue.turn.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy(order.key().name());
            }
            try {
                Bytes signature = queue.session.sign(order, new Deadline(arrival), onDoubt);
                Timer.builder("coseal.signing")
                        .tag("key", order.key().name())
                        .publishPercentileHistogram()
                        .minimumExpectedValue(Duration.ofMillis(5))
                        .register(metrics)
                        .record(System.nanoTime() - arrival, TimeUnit.NANOSECONDS);
                return signature;
            } finally {
                queue.turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw busy(order.key().name());
        } finally {
            queue.places.release();
        }
    }

    private KeyQueue queueOf(String key) {
        return queues.computeIfAbsent(key, name -> {
            Counter aborts = metrics.counter("coseal.aborts", "key", name);
            KeySession session = new KeySession(client, () -> keys.get(name), aborts::increment);
            return new KeyQueue(new Semaphore(MOST_WAITING), new ReentrantLock(true), session);
        });
    }

    private CosealException busy(String key) {
        metrics.counter("coseal.busy", "key", key).increment();
        return Problem.BUSY.because("too many requests wait for key " + key + ". Try again later.");
    }
}
