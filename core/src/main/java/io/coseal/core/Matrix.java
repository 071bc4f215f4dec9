package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

/** The public matrix A, held in the NTT domain. */
public final class Matrix {
    private final int[][][] entries;

    private Matrix(int[][][] entries) {
        this.entries = entries;
    }

    /** ExpandA: FIPS 204, Algorithm 32. */
    public static Matrix expand(ParameterSet params, byte[] rho) {
        int[][][] entries = new int[params.k()][params.l()][];
        for (int r = 0; r < params.k(); r++) {
            for (int s = 0; s < params.l(); s++) {
                entries[r][s] = rejNttPoly(Shake.g(rho, new byte[] {(byte) s, (byte) r}));
            }
        }
        return new Matrix(entries);
    }

    /** A·v. */
    public PolyVector times(PolyVector v) {
        NttVector vHat = v.ntt();
        int[] product = new int[entries.length * N];
        for (int r = 0; r < entries.length; r++) {
            for (int i = 0; i < N; i++) {
                long sum = 0; // At most 7 products of 46 bits.
                for (int s = 0; s < entries[r].length; s++) {
                    sum += (long) entries[r][s][i] * vHat.values[s * N + i];
                }
                product[r * N + i] = Field.reduce(sum);
            }
        }
        vHat.wipe();
        return NttVector.inverseInPlace(product);
    }

    /** FIPS 204, Algorithm 30. */
    private static int[] rejNttPoly(Shake stream) {
        int[] poly = new int[N];
        int filled = 0;
        while (filled < N) {
            byte[] b = stream.squeeze(3);
            int candidate = (b[0] & 0xff) | (b[1] & 0xff) << 8 | (b[2] & 0x7f) << 16;
            if (candidate < Field.Q) {
                poly[filled++] = candidate;
            }
        }
        return poly;
    }
}
