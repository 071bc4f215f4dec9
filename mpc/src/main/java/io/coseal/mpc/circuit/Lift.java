package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;

/** The preprocessing for, and the single use of, moving integers from bits to values mod q. */
public sealed interface Lift permits DualBits, FieldConversion {
    /** A provider deals bits in both domains cheaply. Without one, a single mask for each integer costs less. */
    static Lift prepare(Gates gates, int count, int width) {
        return gates.engine().isDealt() || width == 1
                ? DualBits.prepare(gates, count * width)
                : FieldConversion.prepare(gates, count);
    }

    Shares toField(Gates gates, Word x);

    Lift part(int index, int parts);

    void wipe();
}
