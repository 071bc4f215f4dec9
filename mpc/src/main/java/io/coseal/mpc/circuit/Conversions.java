package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.Stream;

/** Moves vectors between shares mod q and shared bits. Either way, all that is opened is uniform mod q. */
public final class Conversions {
    private Conversions() {}

    /** The low bits of x. */
    public static Word toBits(Gates gates, Shares x, int width) {
        return toBits(gates, x, new Word(List.of()), 0, width);
    }

    /** The low bits of (x + factor·small) mod q. */
    static Word toBits(Gates gates, Shares x, Word small, int factor, int width) {
        return Modular.sumModQ(gates, gates.engine().summandsOf(x), small, factor, width);
    }

    /** The integers must be below q. */
    public static Shares toField(Gates gates, Word x) {
        Mask r = gates.engine().mask(x.words());
        int[] masked = gates.open(
                Opening.MASKED,
                Modular.sumModQ(
                        gates,
                        Stream.concat(r.summands().stream(), Stream.of(x)).toList(),
                        Field.BITS));
        return gates.engine().constant(masked).minus(r.value());
    }
}
