package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.Stream;

/** Moves vectors between shares mod q and shared bits. Either way, all that is opened is uniform mod q. */
public final class ShareConversions {
    private ShareConversions() {}

    /** The low bits of x. */
    public static SharedInts toBits(SharedGates gates, Shares x, int width) {
        return ModularReduction.sumModQ(gates, gates.engine().summandsOf(x), width);
    }

    /** The integers must be below q. */
    public static Shares toField(SharedGates gates, SharedInts x) {
        Mask r = gates.engine().mask(x.words());
        List<SharedInts> summands =
                Stream.concat(r.summands().stream(), Stream.of(x)).toList();
        return unmasked(gates, ModularReduction.sumModQ(gates, summands, Field.BITS), r.value());
    }

    /** Opens x + r, and gives x. A lie in the adder's gates would leave that sum less than uniform, so they are checked first. */
    static Shares unmasked(SharedGates gates, SharedInts sum, Shares r) {
        gates.engine().settle();
        return gates.engine().constant(gates.open(Opening.MASKED, sum)).minus(r);
    }
}
