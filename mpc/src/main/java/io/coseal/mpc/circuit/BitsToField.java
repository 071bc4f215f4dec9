package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;

/** The preprocessing for, and the single use of, moving integers from bits to values mod q. */
public sealed interface BitsToField permits DaBits, PreparedBitsToField {
    /** A provider deals bits in both domains cheaply. Without one, a single mask for each integer costs less. */
    static BitsToField prepare(SharedGates gates, int count, int width) {
        return gates.engine().isDealt() || width == 1
                ? DaBits.prepare(gates, count * width)
                : PreparedBitsToField.prepare(gates, count);
    }

    Shares toField(SharedGates gates, SharedInts x);

    BitsToField part(int index, int parts);

    void wipe();
}
