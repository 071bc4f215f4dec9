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
        Mask r = gates.engine().mask(x.count() / Long.SIZE);
        int[] masked = gates.engine().open(Opening.MASKED, x.minus(r.value()));
        return Modular.sumModQ(gates, plus(r, gates.constant(masked, Field.BITS)), width);
    }

    /** The integers must be below q. */
    public static Shares toField(Gates gates, Word x) {
        Mask r = gates.engine().mask(x.words());
        int[] masked = gates.open(Opening.MASKED, Modular.sumModQ(gates, plus(r, x), Field.BITS));
        return gates.engine().constant(masked).minus(r.value());
    }

    private static List<Word> plus(Mask mask, Word x) {
        return Stream.concat(mask.summands().stream(), Stream.of(x)).toList();
    }
}
