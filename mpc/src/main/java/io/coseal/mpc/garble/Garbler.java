package io.coseal.mpc.garble;

import io.coseal.mpc.circuit.BooleanGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Garbles one circuit, once. Its vectors are the labels of zero, and a label of one differs from those by Δ. */
public final class Garbler implements BooleanGates {
    private final long[] delta;
    private final LabelHash hash;
    private final Consumer<long[]> tables;

    /**
     * @param delta two words, whose lowest bit is 1
     * @param circuit public, and never used for another
     */
    public Garbler(long[] delta, byte[] circuit, Consumer<long[]> tables) {
        this.delta = delta;
        this.hash = new LabelHash(circuit);
        this.tables = tables;
    }

    /** Adds the offset to the labels, in place, wherever the words have a 1. */
    public static Bits shift(Bits labels, long[] words, long[] offset) {
        for (int plane = 0; plane < Labels.PLANES; plane++) {
            long[] target = labels.planes()[plane];
            WordArrays.xorMasked(target, target, words, -(offset[plane / Long.SIZE] >>> plane & 1));
        }
        return labels;
    }

    /** The evaluator takes the block of zeros as a constant's label. */
    @Override
    public Bits constant(long[] words) {
        return addConstant(Bits.ofPlanes(new long[Labels.PLANES][words.length]), words);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        return shift(target, words, delta);
    }

    @Override
    public Bits and(Bits x, Bits y) {
        return Labels.inChunks(List.of(x, y), blocks -> halfGates(blocks.get(0), blocks.get(1)));
    }

    /** Lets the evaluator turn each label into its bits of one of these, and learn nothing of the other or of which. */
    public void translate(Bits labels, Bits ifZero, Bits ifOne) {
        List<long[]> ones = new ArrayList<>();
        Bits zeroPads = Labels.inChunks(List.of(labels), blocks -> {
            hash.nextChunk();
            ones.add(hash.of(flipped(blocks.get(0)), 0));
            return hash.of(blocks.get(0), 0);
        });
        Iterator<long[]> next = ones.iterator();
        Bits onePads = Labels.inChunks(List.of(labels), blocks -> next.next());
        long[] colours = labels.planes()[0];
        for (int plane = 0; plane < ifZero.planes().length; plane++) {
            long[] first = WordArrays.xor(zeroPads.planes()[plane], ifZero.planes()[plane]);
            long[] difference = WordArrays.xor(first, WordArrays.xor(onePads.planes()[plane], ifOne.planes()[plane]));
            WordArrays.xorAndInto(first, difference, colours);
            tables.accept(first);
            tables.accept(difference);
        }
    }

    private long[] halfGates(long[] a, long[] b) {
        hash.nextChunk();
        long[] result = hash.of(a, 0);
        long[] garblerHalf = hash.of(flipped(a), 0);
        long[] ofB = hash.of(b, 1);
        long[] evaluatorHalf = hash.of(flipped(b), 1);
        for (int i = 0; i < a.length; i++) {
            long colourA = -(a[i & ~1] & 1);
            long colourB = -(b[i & ~1] & 1);
            long hashesOfB = ofB[i] ^ evaluatorHalf[i];
            garblerHalf[i] ^= result[i] ^ (colourB & delta[i & 1]);
            evaluatorHalf[i] = hashesOfB ^ a[i];
            result[i] ^= (colourA & garblerHalf[i]) ^ ofB[i] ^ (colourB & hashesOfB);
        }
        tables.accept(garblerHalf);
        tables.accept(evaluatorHalf);
        return result;
    }

    private long[] flipped(long[] blocks) {
        long[] others = new long[blocks.length];
        for (int i = 0; i < blocks.length; i += 2) {
            others[i] = blocks[i] ^ delta[0];
            others[i + 1] = blocks[i + 1] ^ delta[1];
        }
        return others;
    }
}
