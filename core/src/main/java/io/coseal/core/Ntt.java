package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.stream.IntStream;

/**
 * The number-theoretic transform, in place on one polynomial within a longer array. Sums are left unreduced
 * between the layers: eight of them take a value below q to less than 256·q, which is below 2^31.
 */
final class Ntt {
    private static final int ZETA = 1753;

    /** q^-1 mod 2^32. */
    private static final int Q_INVERSE = 58_728_449;

    private static final int N_INVERSE = montgomeryForm(Field.inverse(N));
    private static final int[] ZETAS = IntStream.range(0, N)
            .map(i -> montgomeryForm(Field.power(ZETA, Integer.reverse(i) >>> 24)))
            .toArray();
    private static final int ONE = montgomeryForm(1);

    private Ntt() {}

    /** FIPS 204, Algorithm 41. */
    static void forward(int[] w, int offset) {
        int m = 0;
        for (int len = N / 2; len >= 1; len /= 2) {
            for (int start = offset; start < offset + N; start += 2 * len) {
                int zeta = ZETAS[++m];
                for (int j = start; j < start + len; j++) {
                    int t = times(zeta, w[j + len]);
                    w[j + len] = w[j] - t;
                    w[j] += t;
                }
            }
        }
        scale(w, offset, ONE);
    }

    /** FIPS 204, Algorithm 42. */
    static void inverse(int[] w, int offset) {
        int m = N;
        for (int len = 1; len < N; len *= 2) {
            for (int start = offset; start < offset + N; start += 2 * len) {
                int zeta = ZETAS[--m];
                for (int j = start; j < start + len; j++) {
                    int t = w[j];
                    w[j] = t + w[j + len];
                    w[j + len] = times(zeta, w[j + len] - t);
                }
            }
        }
        scale(w, offset, N_INVERSE);
    }

    private static void scale(int[] w, int offset, int factor) {
        for (int j = offset; j < offset + N; j++) {
            w[j] = Field.fromSigned(times(factor, w[j]));
        }
    }

    /** Montgomery's product, in (−q, q), of a constant in his form and any x. */
    private static int times(int constant, int x) {
        long product = (long) constant * x;
        int quotient = (int) product * Q_INVERSE;
        return (int) ((product - (long) quotient * Field.Q) >> 32);
    }

    private static int montgomeryForm(int x) {
        return Field.reduce((long) x << 32);
    }
}
