package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;

/** A fresh vector r that is uniform mod q, with its summands added up ahead of time. */
record ReducedMask(Shares value, Word bits) {
    static ReducedMask prepare(Gates gates, int count) {
        Mask mask = gates.engine().mask(count / Long.SIZE);
        return new ReducedMask(mask.value(), Modular.sumModQ(gates, mask.summands(), Field.BITS));
    }
}
