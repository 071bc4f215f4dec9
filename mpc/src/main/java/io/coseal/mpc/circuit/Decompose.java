package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;

/** HighBits of a shared vector, by Quorus's Protocol 6, but on bits for both values of δ. */
public final class Decompose {
    private Decompose() {}

    /** ((q − 1)/2 − δ·w) mod q, which is δ·(γ2 − w0) + w1. */
    public static Shares scaled(Engine engine, ParameterSet params, Shares w) {
        return engine.constant(Residues.filled(w.count(), (Field.Q - 1) / 2)).minus(w.times(params.delta()));
    }

    /** w1 = (((q − 1)/2 − δ·w) mod q) mod δ. */
    public static Word highBits(Gates gates, ParameterSet params, Shares w) {
        Shares s = scaled(gates.engine(), params, w);
        int bitsNeeded = Integer.bitCount(params.delta()) == 1 ? params.w1Bits() : Field.BITS;
        return Modular.remainder(gates, Conversions.toBits(gates, s, bitsNeeded), params.delta());
    }
}
