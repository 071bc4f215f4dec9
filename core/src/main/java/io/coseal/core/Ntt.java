package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.stream.IntStream;

/** The number-theoretic transform, in place on one polynomial within a longer array. */
final class Ntt {
    private static final int ZETA = 1753;
    private static final int N_INVERSE = Field.inverse(N);
    private static final int[] ZETAS = IntStream.range(0, N)
            .map(i -> Field.power(ZETA, Integer.reverse(i) >>> 24))
            .toArray();

    private Ntt() {}

    /** FIPS 204, Algorithm 41. */
    static void forward(int[] w, int offset) {
        int m = 0;
        for (int len = N / 2; len >= 1; len /= 2) {
            for (int start = offset; start < offset + N; start += 2 * len) {
                int zeta = ZETAS[++m];
                for (int j = start; j < start + len; j++) {
                    int t = Field.multiply(zeta, w[j + len]);
                    w[j + len] = Field.subtract(w[j], t);
                    w[j] = Field.add(w[j], t);
                }
            }
        }
    }

    /** FIPS 204, Algorithm 42. */
    static void inverse(int[] w, int offset) {
        int m = N;
        for (int len = 1; len < N; len *= 2) {
            for (int start = offset; start < offset + N; start += 2 * len) {
                int zeta = ZETAS[--m];
                for (int j = start; j < start + len; j++) {
                    int t = w[j];
                    w[j] = Field.add(t, w[j + len]);
                    w[j + len] = Field.multiply(zeta, w[j + len] - t + Field.Q);
                }
            }
        }
        for (int j = offset; j < offset + N; j++) {
            w[j] = Field.multiply(N_INVERSE, w[j]);
        }
    }
}
