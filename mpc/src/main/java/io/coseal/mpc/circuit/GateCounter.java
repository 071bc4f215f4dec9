package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import java.util.stream.Stream;

/** Counts a circuit's gates. They depend on no value, so a run on zeros will do. */
public final class GateCounter implements BooleanGates {
    private int andWords;

    private GateCounter() {}

    /** Of a batch with no provider, at 64 gates to a word: all stages, and the nonce's {@link PreparedBitsToField}. */
    public static int andWords(BatchShape shape) {
        GateCounter zeros = new GateCounter();
        for (StrictStage stage : StrictStage.values()) {
            Stream<long[]> inputs = stage.inputWords(shape).stream().map(long[]::new);
            stage.apply(zeros, shape, inputs.map(zeros::constant).toList());
        }
        int[] nonce = new int[shape.count(shape.params().l())];
        PreparedBitsToField.masked(
                zeros,
                zeros.constant(nonce, shape.params().maskBits()),
                zeros.constant(nonce, Field.BITS),
                zeros.constant(nonce, Field.BITS + 1));
        return zeros.andWords;
    }

    @Override
    public Bits constant(long[] words) {
        return Bits.ofPlanes(new long[words.length]);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        return target;
    }

    @Override
    public Bits and(Bits x, Bits y) {
        andWords += x.words();
        return x.zeros();
    }
}
