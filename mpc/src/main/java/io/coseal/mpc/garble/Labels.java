package io.coseal.mpc.garble;

import io.coseal.mpc.engine.Bits;
import java.util.ArrayList;
import java.util.List;

/** Moves labels between 128 planes, on which circuits work, and whole blocks of two words, on which AES does. */
public final class Labels {
    public static final int PLANES = 128;

    /** 8,192 gates at a time stay in the second-level cache, and share one AES key. */
    private static final int CHUNK_WORDS = 128;

    /** Works on one chunk of one or two vectors, as blocks. */
    interface Kernel {
        long[] apply(List<long[]> blocks);
    }

    private Labels() {}

    /** Runs the kernel on each chunk of the vectors, in order. */
    static Bits inChunks(List<Bits> vectors, Kernel kernel) {
        int words = vectors.get(0).words();
        long[][] result = new long[PLANES][words];
        long[][] rows = new long[PLANES][Math.min(words, CHUNK_WORDS)];
        for (int from = 0; from < words; from += CHUNK_WORDS) {
            int length = Math.min(CHUNK_WORDS, words - from);
            List<long[]> blocks = new ArrayList<>();
            for (Bits vector : vectors) {
                copy(vector.planes(), from, rows, 0, length);
                blocks.add(toBlocks(rows, length));
            }
            fromBlocks(kernel.apply(blocks), rows, length);
            copy(rows, 0, result, from, length);
        }
        return Bits.ofPlanes(result);
    }

    private static void copy(long[][] source, int from, long[][] target, int to, int length) {
        for (int plane = 0; plane < PLANES; plane++) {
            System.arraycopy(source[plane], from, target[plane], to, length);
        }
    }

    private static long[] toBlocks(long[][] rows, int length) {
        transpose(rows, length);
        long[] blocks = new long[PLANES * length];
        for (int lane = 0; lane < Long.SIZE; lane++) {
            long[] low = rows[lane];
            long[] high = rows[Long.SIZE + lane];
            for (int word = 0, at = 2 * lane * length; word < length; word++, at += 2) {
                blocks[at] = low[word];
                blocks[at + 1] = high[word];
            }
        }
        return blocks;
    }

    private static void fromBlocks(long[] blocks, long[][] rows, int length) {
        for (int lane = 0; lane < Long.SIZE; lane++) {
            long[] low = rows[lane];
            long[] high = rows[Long.SIZE + lane];
            for (int word = 0, at = 2 * lane * length; word < length; word++, at += 2) {
                low[word] = blocks[at];
                high[word] = blocks[at + 1];
            }
        }
        transpose(rows, length);
    }

    /** Transposes the 64 × 64 bits at each index of each half of the rows. The inner loop runs along rows, so it vectorises. */
    private static void transpose(long[][] rows, int length) {
        long mask = 0xffffffffL;
        for (int step = Integer.SIZE; step > 0; step >>= 1, mask ^= mask << step) {
            for (int row = 0; row < PLANES; row = (row + step + 1) & ~step) {
                swap(rows[row], rows[row + step], length, step, mask);
            }
        }
    }

    private static void swap(long[] upper, long[] lower, int length, int step, long mask) {
        for (int i = 0; i < length; i++) {
            long swapped = (upper[i] >>> step ^ lower[i]) & mask;
            upper[i] ^= swapped << step;
            lower[i] ^= swapped;
        }
    }
}
