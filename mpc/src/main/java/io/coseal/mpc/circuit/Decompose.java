package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import java.util.List;

/** HighBits of a shared vector, by Quorus's Protocol 6, but on bits for both values of δ. */
public final class Decompose {
    private Decompose() {}

    /** ((q − 1)/2 − δ·w) mod q, which is δ·(γ2 − w0) + w1. */
    public static Shares scaled(Engine engine, ParameterSet params, Shares w) {
        return engine.constant(Residues.filled(w.count(), (Field.Q - 1) / 2)).minus(w.times(params.delta()));
    }

    /** The bits of that value for w = x + η − noise. The noise never needs to be shared mod q. */
    public static SharedInts scaledBits(SharedGates gates, ParameterSet params, Shares x, SharedInts noise) {
        Shares shifted = x.plus(gates.engine().constant(Residues.filled(x.count(), params.eta())));
        List<SharedInts> summands = gates.engine().summandsOf(scaled(gates.engine(), params, shifted));
        return ModularReduction.sumModQ(gates, summands, noise, params.delta(), Field.BITS);
    }

    /** w1, which is the scaled value mod δ. */
    public static SharedInts highBits(BooleanGates gates, ParameterSet params, SharedInts scaled) {
        return ModularReduction.remainder(gates, scaled, params.delta());
    }
}
