package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.majority.GroupSeeds;
import io.coseal.mpc.majority.MajorityEngine;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * One member's part of a signing set's live state. A background thread keeps a bounded pool of
 * presignatures full. All of it is in memory only, and the first failure ends it for good.
 */
public final class SigningGroup implements AutoCloseable {
    public static final int SIGNING_LANE = 0;
    public static final int PREPROCESSING_LANE = 1;

    /** Attempts that are made at once. Every width divides this. */
    private static final int REFILL = 8;

    private static final int POOL_ATTEMPTS = 32;
    private static final int NARROWEST = 2;

    private final Run run;
    private final int width;
    private final Engine engine;
    private final FastSigning signing;
    private final Pool<Presignatures> pool;
    private final Consumer<RuntimeException> onFailure;
    private final AtomicLong attemptsMade = new AtomicLong();
    private final AtomicLong attemptsSpent = new AtomicLong();

    /**
     * Agrees on the group with the other members, and starts preprocessing.
     *
     * @param task names the key and its epoch
     * @param roundTrip this member's slowest link
     * @param onFailure hears of every failure, on whichever thread met it, before the peers do
     */
    public SigningGroup(
            Run run,
            Members members,
            byte[] task,
            KeyShare share,
            Duration roundTrip,
            Consumer<RuntimeException> onFailure) {
        this.run = run;
        this.onFailure = onFailure;
        Conversation conversation = new Conversation(run.lane(SIGNING_LANE), members);
        conversation.agree(
                "the key, epoch or signing set", Binding.of("open group").with(task));
        width = agreeOnWidth(conversation, roundTrip);
        GroupSeeds seeds = GroupSeeds.agree(
                conversation, Binding.of("signing group").with(task).with(width).digest());
        engine = new MajorityEngine(run.lane(SIGNING_LANE), seeds, "signing");
        Engine producer = new MajorityEngine(run.lane(PREPROCESSING_LANE), seeds, "preprocessing");
        seeds.wipe();

        SharedKey key = share.loadInto(engine);
        signing = new FastSigning(engine, conversation, seeds.id(), key);
        key.secrets().wipe();
        pool = new Pool<>((POOL_ATTEMPTS - REFILL) / width, Presignatures::wipe);
        FullPublicKey publicKey = share.publicKey();
        Thread thread = new Thread(() -> refill(producer, publicKey), "preprocessing");
        thread.setDaemon(true);
        thread.start();
    }

    /** @param beforeRelease runs before this member gives out its part of a signature, and may throw to prevent that */
    public synchronized byte[] sign(byte[] mu, Runnable beforeRelease) {
        try {
            Optional<byte[]> signature = Optional.empty();
            while (signature.isEmpty()) {
                signature = signing.attempt(mu, pool.take(), beforeRelease);
                attemptsSpent.addAndGet(width);
            }
            return signature.get();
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
        return pool.size() * width;
    }

    @Override
    public void close() {
        pool.close(new PeerLostException("the group has ended"));
        run.close();
        wipe();
    }

    private void refill(Engine producer, FullPublicKey key) {
        try (producer) {
            while (true) {
                pool.awaitRoom();
                pool.addAll(Presignatures.make(producer, key, attemptsMade() / width, REFILL / width, width));
                attemptsMade.addAndGet(REFILL);
            }
        } catch (RuntimeException e) {
            fail(e);
        } finally {
            close();
        }
    }

    /** Gives the group's first failure, of which a later one is usually just a consequence. */
    private RuntimeException fail(RuntimeException cause) {
        RuntimeException first = pool.close(cause);
        try {
            onFailure.accept(cause);
        } finally {
            close();
        }
        return first;
    }

    private synchronized void wipe() {
        signing.wipe();
        engine.close();
    }

    /**
     * A wider batch wastes presignatures, which take some milliseconds each, and saves batches of eleven
     * rounds. The slowest link decides. The result goes into the group's task, so all must find the same.
     */
    private static int agreeOnWidth(Conversation conversation, Duration roundTrip) {
        long millis = roundTrip.toMillis();
        int proposal = millis < 3 ? NARROWEST : millis < 15 ? 4 : REFILL;
        int widest = conversation.exchange(Step.WIDTH, new byte[] {(byte) proposal}).stream()
                .mapToInt(body -> body[0] & 0xff)
                .max()
                .orElseThrow();
        if (REFILL % widest != 0) {
            throw new CheatingException("a member asked for " + widest + " attempts side by side");
        }
        return widest;
    }
}
