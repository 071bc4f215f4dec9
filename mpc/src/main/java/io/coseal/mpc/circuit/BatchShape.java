package io.coseal.mpc.circuit;

import io.coseal.core.ParameterSet;

/** A batch of strict attempts. It fixes every gate of each {@link StrictStage}. */
public record BatchShape(ParameterSet params, int attempts) {
    /** z, r0 and c·t0. The last is left out where τ·2^12 < γ2, as it then cannot be too large. */
    public int checkedLength() {
        boolean withCt0 = params.tau() << (ParameterSet.D - 1) >= params.gamma2();
        return (params.l() + (withCt0 ? 2 : 1) * params.k()) * ParameterSet.N;
    }

    /** Coefficients in the batch's vectors of that many polynomials. */
    public int count(int polynomials) {
        return attempts * polynomials * ParameterSet.N;
    }

    int words(int polynomials) {
        return count(polynomials) / Long.SIZE;
    }
}
