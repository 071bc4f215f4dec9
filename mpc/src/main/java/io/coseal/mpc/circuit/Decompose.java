package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;

/** HighBits of a shared vector, by Quorus's Protocol 6, but on bits for both values of δ. */
public final class Decompose {
    private Decompose() {}

    /** ((q − 1)/2 − δ·w) mod q, which is δ·(γ2 − w0) + w1. */
    public static Shares scaled(Engine engine, ParameterSet params, Shares w) {
        return engine.constant(Residues.filled(w.count(), (Field.Q - 1) / 2)).minus(w.times(params.delta()));
    }

    /**
     * That value for w = x + η − noise, or that value less q, in two's complement. So both of its ends lie at zero. The noise never needs to
     * be shared mod q.
     */
    public static SharedInts scaledBits(SharedGates gates, ParameterSet params, Shares x, SharedInts noise) {
        Engine engine = gates.engine();
        int surplus = params.delta() * params.eta() + ModularReduction.OFFSET;
        Shares rest = scaled(engine, params, x).minus(engine.constant(Residues.filled(x.count(), surplus)));
        return ModularReduction.signedSum(gates, engine.summandsOf(rest), noise, params.delta());
    }

    /** w1, which is the scaled value mod δ. */
    public static SharedInts highBits(BooleanGates gates, ParameterSet params, SharedInts scaled) {
        int needed = Integer.bitCount(params.delta()) == 1 ? params.w1Bits() : Field.BITS;
        return ModularReduction.remainder(gates, ModularReduction.reduced(gates, scaled, needed), params.delta());
    }
}
