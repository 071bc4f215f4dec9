package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import java.util.List;

/** {@link ShareConversions#toField} in 25 rounds rather than 70, with its mask reduced ahead of time. */
final class PreparedBitsToField implements BitsToField {
    private final Shares value;
    private final SharedInts r;

    /** r − q, mod 2^24. */
    private final SharedInts rLessQ;

    private PreparedBitsToField(Shares value, SharedInts r, SharedInts rLessQ) {
        this.value = value;
        this.r = r;
        this.rLessQ = rLessQ;
    }

    static PreparedBitsToField prepare(SharedGates gates, int count) {
        ReducedMask mask = ReducedMask.prepare(gates, count);
        Adder lessQ = new Adder(gates, mask.bits().words(), Field.BITS + 1);
        return new PreparedBitsToField(
                mask.value(), mask.bits(), lessQ.add(mask.bits()).add(-Field.Q).sum());
    }

    /** x + r mod q. Adds x + r and x + r − q side by side, and takes the one that is in range. */
    static SharedInts masked(BooleanGates gates, SharedInts x, SharedInts r, SharedInts rLessQ) {
        SharedInts masks = SharedInts.concat(
                List.of(r.below(new SharedInts(List.of(r.bit(0).zeros()))), rLessQ));
        SharedInts both = new Adder(gates, 2 * x.words(), Field.BITS + 1)
                .add(x.map(bits -> bits.repeated(2)))
                .add(masks)
                .sum();
        SharedInts less = both.part(1, 2);
        return gates.select(less.bit(Field.BITS), both.part(0, 2).range(0, Field.BITS), less.range(0, Field.BITS));
    }

    /** The integers must be below q. */
    @Override
    public Shares toField(SharedGates gates, SharedInts x) {
        Shares result = ShareConversions.unmasked(gates, masked(gates, x, r, rLessQ), value);
        wipe();
        return result;
    }

    @Override
    public PreparedBitsToField part(int index, int parts) {
        return new PreparedBitsToField(value.part(index, parts), r.part(index, parts), rLessQ.part(index, parts));
    }

    @Override
    public void wipe() {
        value.wipe();
        r.wipe();
        rLessQ.wipe();
    }
}
