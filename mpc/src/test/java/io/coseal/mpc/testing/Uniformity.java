package io.coseal.mpc.testing;

/** Pearson's test, at a level that honest samples miss about once in a billion runs. */
public final class Uniformity {
    private Uniformity() {}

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
