package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.wire.KeySpec;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * One member's part of a signing set's live state. A background thread keeps a bounded pool of
 * preprocessed attempts full. All of it is in memory only, and the first failure ends it for good.
 */
public final class SigningGroup implements AutoCloseable {
    public static final int SIGNING_LANE = 0;
    public static final int PREPROCESSING_LANE = 1;

    private static final int NARROWEST = 2;

    /**
     * What a group is for.
     *
     * @param task names the key and its epoch
     * @param toClientOnly whether only the member with the lowest id learns each signature
     * @param roundTrip this member's slowest link
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Plan(
            Committee signers, KeySpec.SigningMode mode, boolean toClientOnly, byte[] task, Duration roundTrip) {
        /** Attempts that are made at once. Every width divides this. Shares with MACs take twenty times the memory. */
        private int refill() {
            return signers.trust() == KeySpec.Trust.MAJORITY ? 8 : 4;
        }

        private boolean strict() {
            return mode == KeySpec.SigningMode.STRICT;
        }
    }

    private final Run run;
    private final int width;
    private final int refill;
    private final Engine engine;
    private final Line<?> line;
    private final Consumer<RuntimeException> onFailure;
    private final AtomicLong attemptsMade = new AtomicLong();
    private final AtomicLong attemptsSpent = new AtomicLong();

    /**
     * Agrees on the group with the other members, and starts preprocessing.
     *
     * @param onFailure hears of every failure, on whichever thread met it, before the peers do
     */
    public SigningGroup(Run run, Plan plan, KeyShare share, Consumer<RuntimeException> onFailure) {
        this.run = run;
        this.onFailure = onFailure;
        refill = plan.refill();
        Conversation conversation = new Conversation(run.lane(SIGNING_LANE), plan.signers.members());
        conversation.agree(
                "the key, epoch or signing set",
                Binding.of("open group").with(plan.task).with(plan.mode.toString()));
        width = agreeOnWidth(conversation, plan);
        EngineGroup group = plan.signers.group(
                run.lane(SIGNING_LANE),
                Binding.of("signing group").with(plan.task).with(width).digest());
        engine = group.engine(run.lane(SIGNING_LANE), "signing");
        Engine producer = group.engine(run.lane(PREPROCESSING_LANE), "preprocessing");
        group.wipe();

        Optional<SharedKey> key = Optional.empty();
        try {
            key = Optional.of(share.loadInto(producer));

            Release release = new Release(engine, conversation, plan.toClientOnly);
            // A strict attempt's preprocessing takes some ten times the memory.
            line = plan.strict()
                    ? new Line<>(new StrictSigning(release, producer, group.id(), key.get()), 2 * refill)
                    : new Line<>(new FastSigning(release, group.id(), key.get()), 4 * refill);
        } catch (RuntimeException e) {
            engine.close();
            producer.close();
            throw e;
        } finally {
            key.ifPresent(loaded -> loaded.secrets().wipe());
        }
        Thread thread = new Thread(() -> line.refill(producer), "preprocessing");
        thread.setDaemon(true);
        thread.start();
    }

    /** @param beforeRelease runs before this member gives out its part of a signature, and may throw to prevent that */
    public synchronized byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
        try {
            return line.sign(mu, deterministic, beforeRelease);
        } catch (RuntimeException e) {
            throw fail(e);
        }
    }

    /** Attempts that run side by side. */
    public int width() {
        return width;
    }

    public long attemptsMade() {
        return attemptsMade.get();
    }

    public long attemptsSpent() {
        return attemptsSpent.get();
    }

    public int attemptsReady() {
        return line.pool.size() * width;
    }

    @Override
    public void close() {
        line.pool.close(new PeerLostException("the group has ended"));
        run.close();
        wipe();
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
        line.signing.wipe();
        engine.close();
    }

    /**
     * A wider batch wastes attempts, and saves batches of rounds. A strict attempt costs five times as much
     * as a fast one, but its batch has fifty times the rounds. The slowest link decides. The result goes into
     * the group's task, so all must find the same.
     */
    private static int agreeOnWidth(Conversation conversation, Plan plan) {
        long millis = plan.roundTrip.multipliedBy(plan.strict() ? 10 : 1).toMillis();
        int proposal = millis < 3 ? NARROWEST : millis < 15 ? 4 : plan.refill();
        int widest = conversation.exchange(Step.WIDTH, new byte[] {(byte) proposal}).stream()
                .mapToInt(body -> body[0] & 0xff)
                .max()
                .orElseThrow();
        if (plan.refill() % widest != 0) {
            throw new CheatingException("a member asked for " + widest + " attempts side by side");
        }
        return widest;
    }

    /** A mode, and the pool of its own kind of batch. */
    private final class Line<B extends Batch> {
        private final Signing<B> signing;
        private final Pool<B> pool;

        Line(Signing<B> signing, int poolAttempts) {
            this.signing = signing;
            pool = new Pool<>((poolAttempts - refill) / width, Batch::wipe);
        }

        byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
            return signing.sign(
                    mu,
                    deterministic,
                    () -> {
                        attemptsSpent.addAndGet(width);
                        return pool.take();
                    },
                    beforeRelease);
        }

        void refill(Engine producer) {
            try {
                for (pool.awaitRoom(); producer.isSupplied(); pool.awaitRoom()) {
                    List<B> batches = signing.prepare(producer, attemptsMade() / width, refill / width, width);
                    // No batch reaches the other lane before all that went into it has been checked.
                    producer.settle();
                    pool.addAll(batches);
                    attemptsMade.addAndGet(refill);
                }
                pool.drain(new PeerLostException("the provider is down, or has restarted"));
            } catch (RuntimeException e) {
                fail(e);
            } finally {
                producer.close();
                close();
            }
        }
    }
}
