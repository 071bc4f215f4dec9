package io.coseal.mpc.protocol;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.link.PeerLostException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A bounded pool of secret items, filled by one thread and spent by another. Closing it wipes them. */
final class BatchPool<T> {
    private final Deque<T> items = new ArrayDeque<>();
    private final int refillAt;
    private final Consumer<T> wiper;
    private int inUse;
    private @Nullable RuntimeException closedBy;
    private @Nullable RuntimeException whenEmpty;

    /** @param refillAt the most items that it may hold when a refill starts */
    BatchPool(int refillAt, Consumer<T> wiper) {
        this.refillAt = refillAt;
        this.wiper = wiper;
    }

    synchronized void awaitRoom() {
        await(this::hasRoom);
    }

    synchronized void addAll(List<T> fresh) {
        if (closedBy == null) {
            items.addAll(fresh);
            notifyAll();
        } else {
            fresh.forEach(wiper);
        }
    }

    /** The item still takes up room until the next is taken, or until {@link #used}. */
    synchronized T take() {
        used();
        await(() -> !items.isEmpty() || whenEmpty != null);
        if (items.isEmpty()) {
            throw requireNonNull(whenEmpty);
        }
        inUse = 1;
        return items.remove();
    }

    /** No refill starts sooner: a peer that refused the request has taken nothing, and would never join in. */
    synchronized void used() {
        inUse = 0;
        notifyAll();
    }

    /** Lets what is left be taken, and then fails the next taker with this cause. Throws once that has ended the pool. */
    synchronized void drain(Supplier<RuntimeException> cause) {
        whenEmpty = cause.get();
        notifyAll();
        await(() -> false);
    }

    synchronized boolean wantsMore() {
        return closedBy == null && whenEmpty == null && hasRoom();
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

    private boolean hasRoom() {
        return items.size() + inUse <= refillAt;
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
