package io.coseal.signer.nodes;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.SignOptions;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/** Gets signatures from the nodes, one at a time for each key, and refuses quickly when too many wait. */
public final class SigningCoordinator {
    private static final int MOST_WAITING = 32;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);

    private record KeyQueue(Semaphore places, Lock turn, KeySession session) {}

    private final NodeClient client;
    private final LocalIdentity local;
    private final Function<String, KeyRecord> currentEpoch;
    private final SittingRequests sittings;
    private final MeterRegistry metrics;
    private final Map<String, KeyQueue> queues = new ConcurrentHashMap<>();

    public SigningCoordinator(
            NodeClient client,
            LocalIdentity local,
            Function<String, KeyRecord> currentEpoch,
            SittingRequests sittings,
            MeterRegistry metrics) {
        this.sittings = sittings;
        this.client = client;
        this.local = local;
        this.currentEpoch = currentEpoch;
        this.metrics = metrics;
    }

    /** An order in the service's own name, which only a {@code ca} key takes. */
    public SigningOrder order(KeyRecord key, byte[] message, Optional<Signed> approval) {
        return new SigningOrder(
                key,
                local.sign(Statement.SignRequest.of(local.roster(), key.name(), message, SignOptions.USUAL)),
                approval,
                message);
    }

    /** Lets a caller refuse before it does any work for a request that would find no place. */
    public void requireRoom(String key) {
        if (queueOf(key).places.availablePermits() == 0) {
            throw busy(key);
        }
    }

    public Bytes sign(SigningOrder order) {
        return sign(order, () -> {});
    }

    /** @param onDoubt runs if an attempt fails in a way that may have left some node with the signature */
    public Bytes sign(SigningOrder order, Runnable onDoubt) {
        if (order.key().spec().custody().isPresent()) {
            return sittings.signature(order);
        }
        Instant arrival = Instant.now();
        KeyQueue queue = queueOf(order.key().name());
        if (!queue.places.tryAcquire()) {
            throw busy(order.key().name());
        }
        try {
            if (!queue.turn.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy(order.key().name());
            }
            try {
                Bytes signature = queue.session.sign(order, arrival, onDoubt);
                Timer.builder("coseal.signing")
                        .tag("key", order.key().name())
                        .publishPercentileHistogram()
                        .minimumExpectedValue(Duration.ofMillis(5))
                        .register(metrics)
                        .record(Duration.between(arrival, Instant.now()));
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
        return queues.computeIfAbsent(
                key,
                name -> new KeyQueue(
                        new Semaphore(MOST_WAITING),
                        new ReentrantLock(true),
                        new KeySession(
                                client,
                                () -> currentEpoch.apply(name),
                                metrics.counter("coseal.aborts", "key", name)::increment)));
    }

    private CosealException busy(String key) {
        metrics.counter("coseal.busy", "key", key).increment();
        return Problem.BUSY.because("too many requests wait for key " + key + ". Try again later.");
    }
}
