package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.Arrays;

/** A vector of polynomials in the NTT domain, where products are taken point by point. */
public final class NttVector implements Wipeable {
    final int[] values;

    NttVector(int[] values) {
        this.values = values;
    }

    /** Takes the array without copying it. */
    public static NttVector wrap(int[] values) {
        return new NttVector(values);
    }

    /** The array itself. */
    public int[] values() {
        return values;
    }

    public PolyVector inverse() {
        return inverseInPlace(values.clone());
    }

    /** Multiplies every polynomial by c, and leaves the NTT domain. */
    public PolyVector times(Challenge c) {
        int[] cHat = c.ntt().values;
        int[] product = new int[values.length];
        for (int start = 0; start < product.length; start += N) {
            for (int i = 0; i < N; i++) {
                product[start + i] = Field.multiply(values[start + i], cHat[i]);
            }
        }
        return inverseInPlace(product);
    }

    @Override
    public void wipe() {
        Arrays.fill(values, 0);
    }

    static PolyVector inverseInPlace(int[] values) {
        for (int offset = 0; offset < values.length; offset += N) {
            Ntt.inverse(values, offset);
        }
        return PolyVector.wrap(values);
    }
}
