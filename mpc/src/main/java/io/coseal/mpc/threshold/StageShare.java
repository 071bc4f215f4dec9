package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.circuit.Stage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.garble.Labels;
import io.coseal.mpc.link.Binding;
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

    private static final List<Stage> ORDER = List.of(Stage.values());

    /** A session's circuits are the stages in their order, batch after batch. */
    static Stage stageOf(long serial) {
        return ORDER.get((int) (serial % ORDER.size()));
    }

    static byte[] circuit(Request.Session session, Shape shape, long serial) {
        return Binding.of("circuit")
                .with(session.name().toArray())
                .with(shape.params().name())
                .with(shape.attempts())
                .with(serial)
                .digest();
    }

    static StageShare expand(byte[] seed, Request.Session session, Shape shape, long serial) {
        Generator stream = new Generator(Binding.of("stage share").with(seed).with(circuit(session, shape, serial)));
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
        Lanes.xorInto(delta, other.delta);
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
