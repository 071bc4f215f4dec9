package io.coseal.mpc.garble;

import io.coseal.mpc.circuit.BooleanGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.WordArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** Evaluates what a {@link Garbler} wrote. It holds one label of each wire, and cannot tell which. */
public final class Evaluator implements BooleanGates {
    private final LabelHash hash;
    private final IntFunction<long[]> tables;

    /** @param tables gives that many more words of them */
    public Evaluator(byte[] circuit, IntFunction<long[]> tables) {
        this.hash = new LabelHash(circuit);
        this.tables = tables;
    }

    @Override
    public Bits constant(long[] words) {
        return Bits.ofPlanes(new long[Labels.PLANES][words.length]);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        return target;
    }

    @Override
    public Bits and(Bits x, Bits y) {
        return Labels.inChunks(List.of(x, y), blocks -> halfGates(blocks.get(0), blocks.get(1)));
    }

    /** The other side of {@link Garbler#translate}. */
    public Bits translate(Bits labels, int planes) {
        Bits pads = Labels.inChunks(List.of(labels), blocks -> {
            hash.nextChunk();
            return hash.of(blocks.get(0), 0);
        });
        long[][] result = Arrays.copyOf(pads.planes(), planes);
        for (long[] plane : result) {
            WordArrays.xorInto(plane, tables.apply(plane.length));
            WordArrays.xorAndInto(plane, tables.apply(plane.length), labels.planes()[0]);
        }
        return Bits.ofPlanes(result);
    }

    private long[] halfGates(long[] a, long[] b) {
        hash.nextChunk();
        long[] result = hash.of(a, 0);
        long[] ofB = hash.of(b, 1);
        long[] garblerHalf = tables.apply(a.length);
        long[] evaluatorHalf = tables.apply(a.length);
        for (int i = 0; i < a.length; i++) {
            result[i] ^= (-(a[i & ~1] & 1) & garblerHalf[i]) ^ ofB[i] ^ (-(b[i & ~1] & 1) & (evaluatorHalf[i] ^ a[i]));
        }
        return result;
    }
}
