package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;

/** Random bits that are shared in both domains. They move as many other bits to values mod q, once, in one round. */
public record DualBits(Bits bits, Shares values) {
    public static DualBits prepare(Gates gates, int count) {
        Word random = gates.random(count / Long.SIZE, 1);
        return new DualBits(random.bit(0), Conversions.toField(gates, random));
    }

    /** With d = x ⊕ b open, x = d + (1 − 2d)·b. */
    public Shares toField(Gates gates, Bits x) {
        int[] d = gates.open(Opening.MASKED, new Word(List.of(x.xor(bits))));
        Shares result = gates.engine()
                .constant(d)
                .plus(values.times(Arrays.stream(d)
                        .map(bit -> Field.fromSigned(1 - 2 * bit))
                        .toArray()));
        wipe();
        return result;
    }

    public DualBits part(int index, int parts) {
        return new DualBits(bits.part(index, parts), values.part(index, parts));
    }

    public void wipe() {
        bits.wipe();
        values.wipe();
    }
}
