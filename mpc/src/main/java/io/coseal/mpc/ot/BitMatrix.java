package io.coseal.mpc.ot;

/** Turns 64 planes on their side, in place: bit p of word w of array j becomes bit j of word w of array p. */
final class BitMatrix {
    /** Of each array at a time, so that all six passes stay in the cache. */
    private static final int STRETCH = 512;

    private BitMatrix() {}

    static void transpose(long[][] planes, int first) {
        int words = planes[first].length;
        for (int from = 0; from < words; from += STRETCH) {
            long mask = 0xffffffffL;
            for (int step = Integer.SIZE; step > 0; step >>= 1, mask ^= mask << step) {
                for (int row = 0; row < Long.SIZE; row = (row + step + 1) & ~step) {
                    swap(
                            planes[first + row],
                            planes[first + row + step],
                            from,
                            Math.min(words, from + STRETCH),
                            step,
                            mask);
                }
            }
        }
    }

    private static void swap(long[] low, long[] high, int from, int to, int step, long mask) {
        for (int i = from; i < to; i++) {
            long a = low[i];
            long b = high[i];
            long swapped = (a >>> step ^ b) & mask;
            low[i] = a ^ swapped << step;
            high[i] = b ^ swapped;
        }
    }
}
