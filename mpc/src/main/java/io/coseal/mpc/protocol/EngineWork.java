package io.coseal.mpc.protocol;

import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.circuit.Stages;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.threshold.ThresholdGroup;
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
    public static Work<?> start(Run run, Plan proposed, KeyShare share) {
        Links links = run.lane(Run.SIGNING);
        Conversation conversation = new Conversation(links, proposed.signers().members());
        conversation.agree(
                "the key, epoch or signing set",
                Binding.of("open group")
                        .with(proposed.task())
                        .with(proposed.mode().toString()));
        Plan plan = proposed.settledWith(conversation);
        Pace pace = plan.pace(plan.width());

        // The choices go into the group's task, so all must have made the same.
        EngineGroup group = plan.signers()
                .group(
                        links,
                        Binding.of("signing group")
                                .with(plan.task())
                                .with(pace.width())
                                .with(plan.isGarbled() ? 1 : 0)
                                .digest());
        Engine engine = group.engine(links, EngineGroup.ONLINE_LANE);
        Engine producer = group.engine(run.lane(Run.PREPROCESSING), "preprocessing");
        Optional<Stages> garbled = plan.isGarbled() && group instanceof ThresholdGroup dealt
                ? Optional.of(
                        dealt.garbled(engine, links, new Shape(share.publicKey().params(), pace.width())))
                : Optional.empty();
        group.wipe();

        Optional<SharedKey> key = Optional.empty();
        try {
            key = Optional.of(share.loadInto(producer));
            Release release = new Release(engine, conversation, plan.toClientOnly());
            return plan.isStrict()
                    ? new EngineWork<>(
                            new StrictSigning(release, producer, group.id(), key.get(), garbled),
                            engine,
                            producer,
                            pace)
                    : new EngineWork<>(new FastSigning(release, group.id(), key.get()), engine, producer, pace);
        } catch (RuntimeException e) {
            garbled.ifPresent(Stages::wipe);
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
}
