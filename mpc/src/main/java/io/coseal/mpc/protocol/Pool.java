package io.coseal.mpc.protocol;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.link.PeerLostException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A bounded stock of secret items, filled by one thread and spent by another. Closing it wipes them. */
final class Pool<T> {
    private final Deque<T> items = new ArrayDeque<>();
    private final int refillAt;
    private final Consumer<T> wiper;
    private @Nullable RuntimeException closedBy;
    private @Nullable RuntimeException whenEmpty;

    /** @param refillAt the most items that it may hold when a refill starts */
    Pool(int refillAt, Consumer<T> wiper) {
        this.refillAt = refillAt;
        this.wiper = wiper;
    }

    synchronized void awaitRoom() {
        await(() -> items.size() <= refillAt);
    }

    synchronized void addAll(List<T> fresh) {
        if (closedBy == null) {
            items.addAll(fresh);
            notifyAll();
        } else {
            fresh.forEach(wiper);
        }
    }

    synchronized T take() {
        await(() -> !items.isEmpty() || whenEmpty != null);
        if (items.isEmpty()) {
            throw requireNonNull(whenEmpty);
        }
        notifyAll();
        return items.remove();
    }

    /** Lets what is left be taken, and then fails the next taker with this cause. Returns once that has ended the pool. */
    synchronized void drain(RuntimeException cause) {
        whenEmpty = cause;
        notifyAll();
        await(() -> false);
    }

    synchronized boolean wantsMore() {
        return closedBy == null && items.size() <= refillAt;
    }

    synchronized int size() {
        return items.size();
    }

    /** Every later call throws the first cause that was given here, which is also returned. */
    synchronized RuntimeException close(RuntimeException cause) {
        if (closedBy == null) {
            closedBy = cause;
        }
        items.forEach(wiper);
        items.clear();
        notifyAll();
        return closedBy;
    }

    private void await(BooleanSupplier condition) {
        try {
            while (closedBy == null && !condition.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PeerLostException("interrupted while waiting for preprocessing");
        }
        if (closedBy != null) {
            throw closedBy;
        }
    }
}
