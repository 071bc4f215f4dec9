package io.coseal.mpc.protocol;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Run;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A signing mode on a pair of engines, one for each lane. */
public final class EngineSigning<B extends Batch> implements SigningProtocol<B> {
    private final ModeSigner<B> signing;
    private final Engine engine;
    private final Engine producer;
    private final BatchSizes sizes;

    private EngineSigning(ModeSigner<B> signing, Engine engine, Engine producer, BatchSizes sizes) {
        this.signing = signing;
        this.engine = engine;
        this.producer = producer;
        this.sizes = sizes;
    }

    /** Agrees on the group with the other members, and takes in the share. */
    public static SigningProtocol<?> start(Run run, GroupPlan proposed, KeyShare share) {
        Links links = run.lane(Run.SIGNING);
        MessageRounds rounds = new MessageRounds(links, proposed.signers().members());
        LabelledHash task = LabelledHash.of("open group").with(proposed.task());
        rounds.agree("the key, epoch or signing set", task.with(proposed.mode().toString()));
        GroupPlan plan = proposed.settledWith(rounds);
        BatchSizes sizes = plan.sizes(plan.width());

        // The choices go into the group's task, so all must have made the same.
        LabelledHash agreed = LabelledHash.of("signing group").with(plan.task()).with(sizes.width());
        EngineGroup group = plan.signers()
                .group(links, agreed.with(plan.isGarbled() ? 1 : 0).digest());
        Engine engine = group.engine(links, EngineGroup.ONLINE_LANE);
        Engine producer = group.engine(run.lane(Run.PREPROCESSING), "preprocessing");
        Optional<StageEvaluator> garbled = plan.isGarbled() && group instanceof StageEvaluator.Garbling dealt
                ? Optional.of(dealt.garbled(
                        engine, links, new BatchShape(share.publicKey().params(), sizes.width())))
                : Optional.empty();
        group.wipe();

        Optional<SharedKey> key = Optional.empty();
        try {
            key = Optional.of(share.loadInto(producer));
            SignatureRelease release = new SignatureRelease(engine, rounds, plan.toClientOnly());
            ModeSigner<?> signing = plan.isStrict()
                    ? new StrictSigning(release, producer, group.id(), key.get(), garbled)
                    : new FastSigning(release, group.id(), key.get());
            return new EngineSigning<>(signing, engine, producer, sizes);
        } catch (RuntimeException e) {
            garbled.ifPresent(StageEvaluator::wipe);
            engine.close();
            producer.close();
            throw e;
        } finally {
            key.ifPresent(loaded -> loaded.secrets().wipe());
        }
    }

    @Override
    public BatchSizes sizes() {
        return sizes;
    }

    @Override
    public Optional<List<B>> prepare(long firstSerial) {
        if (!producer.isSupplied()) {
            return Optional.empty();
        }
        List<B> batches = signing.prepare(producer, firstSerial, sizes.batchesInRefill(), sizes.width());
        // No batch reaches the other lane before all that went into it has been checked.
        producer.settle();
        return Optional.of(batches);
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Supplier<B> batches, Runnable beforeRelease) {
        return signing.sign(mu, deterministic, batches, beforeRelease);
    }

    @Override
    public List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks, Supplier<B> batches) {
        return signing.signAll(tasks, batches);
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
