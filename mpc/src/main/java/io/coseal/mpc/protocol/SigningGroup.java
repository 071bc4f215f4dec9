package io.coseal.mpc.protocol;

import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One member's part of a signing set's live state. A background thread keeps a bounded pool of
 * preprocessed attempts full. All of it is in memory only, and the first failure ends it for good.
 */
public final class SigningGroup implements PartySigner, AutoCloseable {
    /** Time for the peers to finish the step that this member has finished. */
    private static final Duration LINGER = Duration.ofMillis(500);

    private final Run run;
    private final BatchSizes sizes;
    private final Pipeline<?> line;
    private final Consumer<RuntimeException> onFailure;
    private final AtomicLong attemptsMade = new AtomicLong();
    private final AtomicLong attemptsSpent = new AtomicLong();

    private volatile boolean signing;
    private volatile boolean lastRefill;
    private volatile long lastStepEnded = System.nanoTime();

    /** @param onFailure hears of every failure, on whichever thread met it, before the peers do */
    public SigningGroup(Run run, SigningProtocol<?> protocol, Consumer<RuntimeException> onFailure) {
        this.run = run;
        this.onFailure = onFailure;
        sizes = protocol.sizes();
        line = new Pipeline<>(protocol);
        run.completed(Run.SIGNING);
        Thread thread = new Thread(line::refill, "preprocessing");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
        return step(() -> line.sign(mu, deterministic, beforeRelease));
    }

    /** As {@link SigningProtocol#signAll}. */
    public List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks) {
        return step(() -> line.signAll(tasks));
    }

    public BatchSizes sizes() {
        return sizes;
    }

    public long attemptsMade() {
        return attemptsMade.get();
    }

    public long attemptsSpent() {
        return attemptsSpent.get();
    }

    public int attemptsReady() {
        return line.pool.size() * sizes.width();
    }

    public boolean isSigning() {
        return signing;
    }

    public boolean isRefilling() {
        return line.pool.wantsMore();
    }

    /** Starts no further refill, except for a signature that is under way. A peer that does start one waits in vain, so its first message must not be an opening. */
    public void stopRefilling() {
        lastRefill = true;
    }

    /** Whether closing it now would interrupt no member's step. */
    public boolean isIdle() {
        return !signing && !isRefilling() && System.nanoTime() - lastStepEnded > LINGER.toNanos();
    }

    @Override
    public void close() {
        line.pool.close(new PeerLostException("the group has ended"));
        run.close();
        wipe();
    }

    static PeerLostException unsupplied() {
        return new PeerLostException("the provider is down, or has restarted");
    }

    private synchronized <T> T step(Supplier<T> signer) {
        signing = true;
        try {
            T signed = signer.get();
            completed(Run.SIGNING);
            line.pool.used();
            return signed;
        } catch (RuntimeException e) {
            throw fail(e);
        } finally {
            signing = false;
        }
    }

    private void completed(int lane) {
        run.completed(lane);
        lastStepEnded = System.nanoTime();
    }

    /** Gives the group's first failure, of which a later one is usually just a consequence. */
    private RuntimeException fail(RuntimeException cause) {
        RuntimeException first = line.pool.close(cause);
        try {
            onFailure.accept(cause);
        } finally {
            close();
        }
        return first;
    }

    private synchronized void wipe() {
        line.protocol.endSigning();
    }

    /** The work, and the pool of its own kind of batch. */
    private final class Pipeline<B extends Batch> {
        private final SigningProtocol<B> protocol;
        private final BatchPool<B> pool = new BatchPool<>((sizes.pool() - sizes.refill()) / sizes.width(), Batch::wipe);

        Pipeline(SigningProtocol<B> protocol) {
            this.protocol = protocol;
        }

        byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
            return protocol.sign(mu, deterministic, this::take, beforeRelease);
        }

        List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks) {
            return protocol.signAll(tasks, this::take);
        }

        private B take() {
            attemptsSpent.addAndGet(sizes.width());
            return pool.take();
        }

        private void keep(List<B> batches) {
            attemptsMade.addAndGet(sizes.refill());
            pool.addAll(batches);
        }

        void refill() {
            try {
                while (true) {
                    pool.awaitRoom();
                    if (lastRefill && !signing) {
                        pool.drain(() -> new PeerLostException("the group has ended"));
                    }
                    Optional<List<B>> batches = protocol.prepare(attemptsMade() / sizes.width());
                    completed(Run.PREPROCESSING);
                    batches.ifPresentOrElse(this::keep, () -> pool.drain(SigningGroup::unsupplied));
                }
            } catch (RuntimeException e) {
                fail(e);
            } finally {
                protocol.endPreparing();
                close();
            }
        }
    }
}
