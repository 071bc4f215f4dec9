package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;

/** A fresh vector r that is uniform mod q, with its summands added up ahead of time. */
record ReducedMask(Shares value, SharedInts bits) {
    static ReducedMask prepare(SharedGates gates, int count) {
        Mask mask = gates.engine().mask(count / Long.SIZE);
        return new ReducedMask(mask.value(), ModularReduction.sumModQ(gates, mask.summands(), Field.BITS));
    }
}
