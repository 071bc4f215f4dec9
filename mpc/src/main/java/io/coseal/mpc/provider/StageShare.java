package io.coseal.mpc.provider;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.garble.Labels;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.threshold.MacKeys;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * One member's share of what a garbled stage is built on, or the sum of all. It comes from the member's seed.
 *
 * @param delta of Δ, but for its lowest bit, which is 1
 * @param mask of a mask for the inputs, with MACs once the provider has corrected the evaluator's
 * @param labels of the inputs' labels where input and mask are equal
 * @param outputs of the outputs, with MACs once the evaluator has added what its labels translate to
 */
@SuppressWarnings("ArrayRecordComponent")
record StageShare(long[] delta, Bits mask, Bits labels, Bits outputs) {
    static final int PLANES = 1 + MacKeys.BIT_KEYS;

    private static final List<StrictStage> ORDER = List.of(StrictStage.values());

    /** A session's circuits are the stages in their order, batch after batch. */
    static StrictStage stageOf(long serial) {
        return ORDER.get((int) (serial % ORDER.size()));
    }

    static byte[] circuit(ProviderRequest.Session session, BatchShape shape, long serial) {
        return LabelledHash.of("circuit")
                .with(session.name().toArray())
                .with(shape.params().name())
                .with(shape.attempts())
                .with(serial)
                .digest();
    }

    static StageShare expand(byte[] seed, ProviderRequest.Session session, BatchShape shape, long serial) {
        Prg stream = new Prg(LabelledHash.of("stage share").with(seed).with(circuit(session, shape, serial)));
        int inputs = total(stageOf(serial).inputWords(shape));
        long[] delta = stream.words(2);
        delta[0] &= ~1L;
        return new StageShare(
                delta,
                planes(stream::words, PLANES, inputs),
                planes(stream::words, Labels.PLANES, inputs),
                planes(stream::words, PLANES, total(stageOf(serial).outputWords(shape))));
    }

    static Bits planes(IntFunction<long[]> source, int planes, int words) {
        return Bits.ofPlanes(
                Stream.generate(() -> source.apply(words)).limit(planes).toArray(long[][]::new));
    }

    /** In place. It wipes the other. */
    StageShare add(StageShare other) {
        WordArrays.xorInto(delta, other.delta);
        mask.add(other.mask);
        labels.add(other.labels);
        outputs.add(other.outputs);
        other.wipe();
        return this;
    }

    void wipe() {
        Arrays.fill(delta, 0);
        List.of(mask, labels, outputs).forEach(Bits::wipe);
    }

    private static int total(List<Integer> words) {
        return words.stream().mapToInt(Integer::intValue).sum();
    }
}
