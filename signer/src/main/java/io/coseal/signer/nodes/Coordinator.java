package io.coseal.signer.nodes;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Identity;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.SignOptions;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Gets signatures from the nodes, one at a time for each key, and refuses quickly when too many wait. */
public final class Coordinator {
    private static final int MOST_WAITING = 32;
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);

    private record Desk(Semaphore places, Lock turn, KeySession session) {}

    private final NodeLinks links;
    private final Roster roster;
    private final Identity identity;
    private final Map<String, Desk> desks = new ConcurrentHashMap<>();

    public Coordinator(NodeLinks links, Roster roster, Identity identity) {
        this.links = links;
        this.roster = roster;
        this.identity = identity;
    }

    /** An order in the service's own name, which only a {@code ca} key takes. */
    public Order order(KeyRecord key, byte[] message, Optional<Signed> approval) {
        return new Order(
                key,
                identity.sign(Statement.SignRequest.of(roster, key.name(), message, SignOptions.USUAL)),
                approval,
                message);
    }

    public Bytes sign(Order order) {
        return sign(order, () -> {});
    }

    /** @param onDoubt runs if an attempt fails in a way that may have left some node with the signature */
    public Bytes sign(Order order, Runnable onDoubt) {
        Instant arrival = Instant.now();
        Desk desk = desks.computeIfAbsent(
                order.key().name(),
                name -> new Desk(new Semaphore(MOST_WAITING), new ReentrantLock(true), new KeySession(links)));
        if (!desk.places.tryAcquire()) {
            throw busy(order);
        }
        try {
            if (!desk.turn.tryLock(LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy(order);
            }
            try {
                return desk.session.sign(order, arrival, onDoubt);
            } finally {
                desk.turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw busy(order);
        } finally {
            desk.places.release();
        }
    }

    private static CosealException busy(Order order) {
        return Problem.BUSY.because(
                "too many requests wait for key " + order.key().name() + ". Try again later.");
    }
}
