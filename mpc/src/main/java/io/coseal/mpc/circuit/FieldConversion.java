package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.List;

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

    /** The input of {@link #masked}: r and r − q, side by side. */
    public Bits operands() {
        return Word.concat(List.of(r.below(new Word(List.of(r.bit(0).zeros()))), rLessQ))
                .joined();
    }

    static int operandWords(int count) {
        return 2 * (Field.BITS + 1) * count / Long.SIZE;
    }

    /** Adds x + r and x + r − q side by side, and takes the one that is in range. The integers must be below q. */
    static Word masked(Logic gates, Word x, Bits operands) {
        Word both = new Adder(gates, 2 * x.words(), Field.BITS + 1)
                .add(x.map(bits -> bits.repeated(2)))
                .add(Word.of(operands, Field.BITS + 1))
                .sum();
        Word less = both.part(1, 2);
        return gates.select(less.bit(Field.BITS), both.part(0, 2).range(0, Field.BITS), less.range(0, Field.BITS));
    }

    /** Opens what {@link #masked} gave, and gives x. */
    public Shares finish(Gates gates, Bits masked) {
        Shares result = gates.engine()
                .constant(gates.open(Opening.MASKED, Word.of(masked, Field.BITS)))
                .minus(value);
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
