package io.coseal.mpc.testing;

import io.coseal.core.Field;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Pearson's test, at a level that honest samples miss about once in a billion runs. */
public final class Uniformity {
    private Uniformity() {}

    public static boolean ofResidues(int[] values) {
        return holds(values, 0, Field.Q - 1, 16);
    }

    /** By nibbles, so that a few dozen words are enough. */
    public static boolean ofWords(long[] words) {
        int[] nibbles = new int[16 * words.length];
        Arrays.setAll(nibbles, i -> (int) (words[i / 16] >>> 4 * i) & 15);
        return holds(nibbles, 0, 15, 16);
    }

    /** Folds each four residues into a word, which random ones do not repeat. */
    public static LongStream fingerprints(int[] values) {
        return IntStream.range(0, values.length / 4)
                .mapToLong(i -> Arrays.stream(values, 4 * i, 4 * i + 4)
                        .asLongStream()
                        .reduce(0, (sum, v) -> sum * Field.Q + v));
    }

    public static long repeats(LongStream words) {
        long[] sorted = words.sorted().toArray();
        return IntStream.range(1, sorted.length)
                .filter(i -> sorted[i] == sorted[i - 1])
                .count();
    }

    /** Whether the values look uniform on [low, high], cut into bins of nearly equal width. */
    public static boolean holds(int[] values, int low, int high, int bins) {
        long range = high - low + 1L;
        long[] seen = new long[bins];
        for (int value : values) {
            if (value < low || value > high) {
                return false;
            }
            seen[(int) ((value - low) * (long) bins / range)]++;
        }
        double chiSquare = 0;
        for (long count : seen) {
            double expected = (double) values.length / bins;
            chiSquare += Math.pow(count - expected, 2) / expected;
        }
        // Laurent and Massart's tail bound, with e^-21 < 10^-9.
        return chiSquare < (bins - 1) + 2 * Math.sqrt(21.0 * (bins - 1)) + 2 * 21;
    }
}
