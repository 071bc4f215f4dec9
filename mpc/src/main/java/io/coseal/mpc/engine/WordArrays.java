package io.coseal.mpc.engine;

import java.util.Arrays;

/** Loops over whole arrays of 64-bit words, in the shapes that the JIT vectorises. None branches on its data. */
public final class WordArrays {
    private WordArrays() {}

    public static long[] filled(int words, long value) {
        long[] result = new long[words];
        Arrays.fill(result, value);
        return result;
    }

    /** The JIT does not inline the allocation of an array of two dimensions. */
    public static long[][] zeros(int planes, int words) {
        long[][] result = new long[planes][];
        for (int plane = 0; plane < planes; plane++) {
            result[plane] = new long[words];
        }
        return result;
    }

    public static long[] xor(long[] x, long[] y) {
        requireSameLength(x, y);
        long[] result = x.clone();
        xorInto(result, y);
        return result;
    }

    public static long[] and(long[] x, long[] y) {
        requireSameLength(x, y);
        long[] result = x.clone();
        for (int i = 0; i < result.length; i++) {
            result[i] &= y[i];
        }
        return result;
    }

    /** @param mask all ones or all zeros */
    public static long[] masked(long[] x, long mask) {
        long[] result = x.clone();
        for (int i = 0; i < result.length; i++) {
            result[i] &= mask;
        }
        return result;
    }

    /** Fills the target with x ⊕ (y ∧ mask), and gives it. */
    public static long[] xorMasked(long[] target, long[] x, long[] y, long mask) {
        for (int i = 0; i < target.length; i++) {
            target[i] = x[i] ^ (y[i] & mask);
        }
        return target;
    }

    public static long[] not(long[] x) {
        long[] result = x.clone();
        for (int i = 0; i < result.length; i++) {
            result[i] = ~result[i];
        }
        return result;
    }

    public static void xorInto(long[] target, long[] x) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= x[i];
        }
    }

    public static void xorInto(long[] target, long[] x, long[] y) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= x[i] ^ y[i];
        }
    }

    public static void xorAndInto(long[] target, long[] x, long[] y) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= x[i] & y[i];
        }
    }

    /** Bit-slices values below 2^width, whose number is a multiple of 64. */
    public static long[][] slice(int[] values, int width) {
        long[][] slices = zeros(width, values.length / Long.SIZE);
        long[] block = new long[Integer.SIZE];
        for (int word = 0; word < slices[0].length; word++) {
            for (int i = 0; i < Integer.SIZE; i++) {
                block[i] = values[64 * word + i] | (long) values[64 * word + 32 + i] << 32;
            }
            transpose(block);
            for (int bit = 0; bit < width; bit++) {
                slices[bit][word] = block[bit];
            }
        }
        return slices;
    }

    /** The inverse of {@link #slice}. */
    public static int[] unslice(long[][] slices) {
        int[] values = new int[slices[0].length * Long.SIZE];
        long[] block = new long[Integer.SIZE];
        for (int word = 0; word < slices[0].length; word++) {
            for (int bit = 0; bit < Integer.SIZE; bit++) {
                block[bit] = bit < slices.length ? slices[bit][word] : 0;
            }
            transpose(block);
            for (int i = 0; i < Integer.SIZE; i++) {
                values[64 * word + i] = (int) block[i];
                values[64 * word + 32 + i] = (int) (block[i] >>> 32);
            }
        }
        return values;
    }

    /** Cuts an array into equal parts. */
    public static long[][] split(long[] words, int parts) {
        int length = words.length / parts;
        long[][] result = new long[parts][];
        Arrays.setAll(result, i -> Arrays.copyOfRange(words, i * length, (i + 1) * length));
        return result;
    }

    /** The inverse of {@link #split}. */
    public static long[] join(long[]... parts) {
        long[] words = new long[parts.length * parts[0].length];
        for (int i = 0; i < parts.length; i++) {
            System.arraycopy(parts[i], 0, words, i * parts[0].length, parts[i].length);
        }
        return words;
    }

    /** Transposes two 32 × 32 bit matrices at once, one in each half of the words. */
    private static void transpose(long[] block) {
        long mask = 0x0000ffff0000ffffL;
        for (int step = 16; step > 0; step >>= 1, mask ^= mask << step) {
            for (int row = 0; row < Integer.SIZE; row = (row + step + 1) & ~step) {
                long swapped = (block[row] >>> step ^ block[row + step]) & mask;
                block[row] ^= swapped << step;
                block[row + step] ^= swapped;
            }
        }
    }

    private static void requireSameLength(long[] x, long[] y) {
        if (x.length != y.length) {
            throw new IllegalArgumentException("vectors of " + x.length + " and " + y.length + " words");
        }
    }
}
