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

    public static void xor(long[] x, long[] y, long[] result) {
        for (int i = 0; i < result.length; i++) {
            result[i] = x[i] ^ y[i];
        }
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
        long[][] rows = zeros(Integer.SIZE, values.length / Long.SIZE);
        for (int i = 0; i < Integer.SIZE; i++) {
            long[] row = rows[i];
            for (int word = 0; word < row.length; word++) {
                row[word] = values[64 * word + i] | (long) values[64 * word + 32 + i] << 32;
            }
        }
        transpose(rows);
        return Arrays.copyOf(rows, width);
    }

    /** The inverse of {@link #slice}. */
    public static int[] unslice(long[][] slices) {
        int words = slices[0].length;
        long[][] rows = new long[Integer.SIZE][];
        Arrays.setAll(rows, bit -> bit < slices.length ? slices[bit].clone() : new long[words]);
        transpose(rows);
        int[] values = new int[words * Long.SIZE];
        for (int i = 0; i < Integer.SIZE; i++) {
            long[] row = rows[i];
            for (int word = 0; word < words; word++) {
                values[64 * word + i] = (int) row[word];
                values[64 * word + 32 + i] = (int) (row[word] >>> 32);
            }
            Arrays.fill(row, 0);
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

    /** Transposes many 32 × 32 bit matrices at once: one in each half of each column of words. */
    private static void transpose(long[][] rows) {
        long mask = 0x0000ffff0000ffffL;
        for (int step = 16; step > 0; step >>= 1, mask ^= mask << step) {
            for (int row = 0; row < Integer.SIZE; row = (row + step + 1) & ~step) {
                swapBits(rows[row], rows[row + step], step, mask);
            }
        }
    }

    private static void swapBits(long[] upper, long[] lower, int distance, long mask) {
        for (int i = 0; i < upper.length; i++) {
            long swapped = (upper[i] >>> distance ^ lower[i]) & mask;
            upper[i] ^= swapped << distance;
            lower[i] ^= swapped;
        }
    }

    private static void requireSameLength(long[] x, long[] y) {
        if (x.length != y.length) {
            throw new IllegalArgumentException("vectors of " + x.length + " and " + y.length + " words");
        }
    }
}
