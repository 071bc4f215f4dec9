package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.Matrix;
import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Shares;

/**
 * A key inside an engine.
 *
 * @param secrets s1, then s2, then K as 64 values of four bits, then as many of its {@link SeedTag}
 */
public record SharedKey(FullPublicKey publicKey, Shares secrets) {
    static final int K_VALUES = 64;
    static final int K_VALUE_BITS = 4;

    /** How many values a share of a key holds. */
    public static int length(ParameterSet params) {
        return shortLength(params) + 2 * K_VALUES;
    }

    static int shortLength(ParameterSet params) {
        return (params.l() + params.k()) * ParameterSet.N;
    }

    public ParameterSet params() {
        return publicKey.params();
    }

    /** s1 and s2, end to end. This and the next two are copies, which the caller wipes. */
    Shares s() {
        return secrets.slice(0, shortLength(params()));
    }

    Shares k() {
        return secrets.slice(shortLength(params()), K_VALUES);
    }

    Shares tag() {
        return secrets.slice(shortLength(params()) + K_VALUES, K_VALUES);
    }

    /** A·s1 + s2. */
    static Shares publicImage(ParameterSet params, Matrix a, Shares s) {
        int s1Length = params.l() * ParameterSet.N;
        try (WipeScope scratch = new WipeScope()) {
            Shares as1 = scratch.add(scratch.add(s.slice(0, s1Length)).multipliedBy(a));
            return as1.plus(scratch.add(s.slice(s1Length, params.k() * ParameterSet.N)));
        }
    }
}
