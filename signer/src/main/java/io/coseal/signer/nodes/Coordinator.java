package io.coseal.signer.nodes;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.Seat;
import io.coseal.wire.SignOptions;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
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
public final class Coordinator {
    private static final int MOST_WAITING = 32;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);

    private record Desk(Semaphore places, Lock turn, KeySession session) {}

    private final NodeLinks links;
    private final Seat seat;
    private final Function<String, KeyRecord> currentEpoch;
    private final Sittings sittings;
    private final MeterRegistry metrics;
    private final Map<String, Desk> desks = new ConcurrentHashMap<>();

    public Coordinator(
            NodeLinks links,
            Seat seat,
            Function<String, KeyRecord> currentEpoch,
            Sittings sittings,
            MeterRegistry metrics) {
        this.sittings = sittings;
        this.links = links;
        this.seat = seat;
        this.currentEpoch = currentEpoch;
        this.metrics = metrics;
    }

    /** An order in the service's own name, which only a {@code ca} key takes. */
    public Order order(KeyRecord key, byte[] message, Optional<Signed> approval) {
        return new Order(
                key,
                seat.sign(Statement.SignRequest.of(seat.roster(), key.name(), message, SignOptions.USUAL)),
                approval,
                message);
    }

    /** Lets a caller refuse before it does any work for a request that would find no place. */
    public void requireRoom(String key) {
        if (deskOf(key).places.availablePermits() == 0) {
            throw busy(key);
        }
    }

    public Bytes sign(Order order) {
        return sign(order, () -> {});
    }

    /** @param onDoubt runs if an attempt fails in a way that may have left some node with the signature */
    public Bytes sign(Order order, Runnable onDoubt) {
        if (order.key().spec().custody().isPresent()) {
            return sittings.signature(order);
        }
        Instant arrival = Instant.now();
        Desk desk = deskOf(order.key().name());
        if (!desk.places.tryAcquire()) {
            throw busy(order.key().name());
        }
        try {
            if (!desk.turn.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy(order.key().name());
            }
            try {
                Bytes signature = desk.session.sign(order, arrival, onDoubt);
                Timer.builder("coseal.signing")
                        .tag("key", order.key().name())
                        .publishPercentileHistogram()
                        .minimumExpectedValue(Duration.ofMillis(5))
                        .register(metrics)
                        .record(Duration.between(arrival, Instant.now()));
                return signature;
            } finally {
                desk.turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw busy(order.key().name());
        } finally {
            desk.places.release();
        }
    }

    private Desk deskOf(String key) {
        return desks.computeIfAbsent(
                key,
                name -> new Desk(
                        new Semaphore(MOST_WAITING),
                        new ReentrantLock(true),
                        new KeySession(
                                links,
                                () -> currentEpoch.apply(name),
                                metrics.counter("coseal.aborts", "key", name)::increment)));
    }

    private CosealException busy(String key) {
        metrics.counter("coseal.busy", "key", key).increment();
        return Problem.BUSY.because("too many requests wait for key " + key + ". Try again later.");
    }
}
