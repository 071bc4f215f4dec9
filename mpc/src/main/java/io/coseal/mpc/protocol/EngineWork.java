package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A signing mode on a pair of engines, one for each lane. */
public final class EngineWork<B extends Batch> implements Work<B> {
    private final Signing<B> signing;
    private final Engine engine;
    private final Engine producer;
    private final Pace pace;

    private EngineWork(Signing<B> signing, Engine engine, Engine producer, Pace pace) {
        this.signing = signing;
        this.engine = engine;
        this.producer = producer;
        this.pace = pace;
    }

    /** Agrees on the group with the other members, and takes in the share. */
    public static Work<?> start(Run run, Plan plan, KeyShare share) {
        Conversation conversation =
                new Conversation(run.lane(Run.SIGNING), plan.signers().members());
        conversation.agree(
                "the key, epoch or signing set",
                Binding.of("open group").with(plan.task()).with(plan.mode().toString()));
        Pace pace = plan.pace(widest(conversation, plan));
        EngineGroup group = plan.signers()
                .group(
                        run.lane(Run.SIGNING),
                        Binding.of("signing group")
                                .with(plan.task())
                                .with(pace.width())
                                .digest());
        Engine engine = group.engine(run.lane(Run.SIGNING), "signing");
        Engine producer = group.engine(run.lane(Run.PREPROCESSING), "preprocessing");
        group.wipe();

        Optional<SharedKey> key = Optional.empty();
        try {
            key = Optional.of(share.loadInto(producer));
            Release release = new Release(engine, conversation, plan.toClientOnly());
            return plan.strict()
                    ? new EngineWork<>(
                            new StrictSigning(release, producer, group.id(), key.get()), engine, producer, pace)
                    : new EngineWork<>(new FastSigning(release, group.id(), key.get()), engine, producer, pace);
        } catch (RuntimeException e) {
            engine.close();
            producer.close();
            throw e;
        } finally {
            key.ifPresent(loaded -> loaded.secrets().wipe());
        }
    }

    @Override
    public Pace pace() {
        return pace;
    }

    @Override
    public Optional<List<B>> prepare(long firstSerial) {
        if (!producer.isSupplied()) {
            return Optional.empty();
        }
        List<B> batches = signing.prepare(producer, firstSerial, pace.batchesInRefill(), pace.width());
        // No batch reaches the other lane before all that went into it has been checked.
        producer.settle();
        return Optional.of(batches);
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Supplier<B> batches, Runnable beforeRelease) {
        return signing.sign(mu, deterministic, batches, beforeRelease);
    }

    @Override
    public void endPreparing() {
        producer.close();
    }

    @Override
    public void endSigning() {
        signing.wipe();
        engine.close();
    }

    /** The slowest link decides. The result goes into the group's task, so all must find the same. */
    private static int widest(Conversation conversation, Plan plan) {
        return conversation.exchange(Step.WIDTH, new byte[] {(byte) plan.proposedWidth()}).stream()
                .mapToInt(body -> body[0] & 0xff)
                .max()
                .orElseThrow();
    }
}
