package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.IntStream;

/** The preprocessing for, and the single use of, {@link Conversions#toField} in 25 rounds rather than 70. */
public final class FieldConversion {
    private final Shares value;
    private final Word r;

    /** r − q, mod 2^24. */
    private final Word rLessQ;

    private FieldConversion(Shares value, Word r, Word rLessQ) {
        this.value = value;
        this.r = r;
        this.rLessQ = rLessQ;
    }

    public static FieldConversion prepare(Gates gates, int count) {
        ReducedMask mask = ReducedMask.prepare(gates, count);
        return new FieldConversion(
                mask.value(),
                mask.bits(),
                new Adder(gates, mask.bits().words(), Field.BITS + 1)
                        .add(mask.bits())
                        .add(-Field.Q)
                        .sum());
    }

    /** Adds x + r and x + r − q side by side, and opens the one that is in range. The integers must be below q. */
    public Shares of(Gates gates, Word x) {
        Word both = new Adder(gates, 2 * x.words(), Field.BITS + 1)
                .add(x.map(bits -> bits.repeated(2)))
                .add(new Word(IntStream.rangeClosed(0, Field.BITS)
                        .mapToObj(i -> Bits.concat(
                                List.of(i < Field.BITS ? r.bit(i) : r.bit(0).zeros(), rLessQ.bit(i))))
                        .toList()))
                .sum();
        Word less = both.part(1, 2);
        int[] masked = gates.open(
                Opening.MASKED,
                gates.select(less.bit(Field.BITS), both.part(0, 2).range(0, Field.BITS), less.range(0, Field.BITS)));
        Shares result = gates.engine().constant(masked).minus(value);
        wipe();
        return result;
    }

    public FieldConversion part(int index, int parts) {
        return new FieldConversion(value.part(index, parts), r.part(index, parts), rLessQ.part(index, parts));
    }

    public void wipe() {
        value.wipe();
        r.wipe();
        rLessQ.wipe();
    }
}
