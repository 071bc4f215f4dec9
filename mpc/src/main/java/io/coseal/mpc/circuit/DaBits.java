package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;

/** Random bits that are shared in both domains. They move as many other bits to values mod q, in one round. */
record DaBits(Bits bits, Shares values) implements BitsToField {
    static DaBits prepare(SharedGates gates, int count) {
        Mask random = SecretSampling.unsigned(gates, count, 1);
        return new DaBits(random.summands().get(0).bit(0), random.value());
    }

    /** With d = x ⊕ b open, a bit x is d + (1 − 2d)·b. */
    @Override
    public Shares toField(SharedGates gates, SharedInts x) {
        long[][] d = gates.openSlices(Opening.MASKED, x.xor(SharedInts.of(bits, x.width())));
        int count = x.words() * Long.SIZE;
        Shares flipped = values.map(plane -> {
            long[] sums = new long[count];
            for (int position = 0; position < d.length; position++) {
                for (int i = 0; i < count; i++) {
                    int b = plane[position * count + i];
                    sums[i] += (long) (b + (-(int) (d[position][i >> 6] >>> i & 1) & (Field.Q - 2 * b))) << position;
                }
            }
            return Arrays.stream(sums).mapToInt(Field::reduce).toArray();
        });
        wipe();
        int[] opened = Arrays.stream(WordArrays.unslice(d)).map(Field::reduce).toArray();
        return flipped.plus(gates.engine().constant(opened));
    }

    @Override
    public DaBits part(int index, int parts) {
        return new DaBits(bits.part(index, parts), values.part(index, parts));
    }

    @Override
    public void wipe() {
        bits.wipe();
        values.wipe();
    }
}
