package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.Arrays;
import java.util.Optional;

/** The hint h, which lets a verifier recover w1 without t0. */
final class Hint {
    private Hint() {}

    /**
     * MakeHint(−ct0, r + ct0) in the form of HintBitPack (FIPS 204, Algorithms 39 and 20), or empty
     * if either check of Algorithm 7, line 28 fails.
     */
    static Optional<byte[]> encode(ParameterSet params, PolyVector r, PolyVector ct0) {
        int[] h = r.combine(r.plus(ct0), (x, y) -> Rounding.highBits(params, x) == Rounding.highBits(params, y) ? 0 : 1)
                .coefficients();
        if (ct0.infinityNorm() >= params.gamma2() || Arrays.stream(h).sum() > params.omega()) {
            return Optional.empty();
        }
        byte[] encoded = new byte[params.omega() + params.k()];
        int ones = 0;
        for (int i = 0; i < h.length; i++) {
            if (h[i] == 1) {
                encoded[ones++] = (byte) (i % N);
            }
            encoded[params.omega() + i / N] = (byte) ones;
        }
        return Optional.of(encoded);
    }
}
