package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import java.util.List;

/** The preprocessing for, and the single use of, finding which shared values lie outside intervals mod q. */
public record RangeCheck(ComparisonMask r) {
    public static RangeCheck prepare(SharedGates gates, int count) {
        return new RangeCheck(ComparisonMask.prepare(gates, count));
    }

    /** To be opened. */
    public Shares masked(Shares x) {
        return x.plus(r.value());
    }

    /** The input of {@link #outside}. The intervals include their ends, and repeat along the vector. */
    public Bits operands(BooleanGates gates, int[] masked, int[] lowest, int[] highest) {
        // x is within exactly when r lies in the cyclic interval (masked − highest − 1, masked − lowest].
        int[] top = new int[masked.length];
        int[] bottom = new int[masked.length];
        long[] doesNotWrap = new long[2 * masked.length / Long.SIZE];
        for (int start = 0; start < masked.length; start += lowest.length) {
            for (int i = start; i < start + lowest.length; i++) {
                top[i] = Field.subtract(masked[i], lowest[i - start]);
                bottom[i] = Field.subtract(masked[i], highest[i - start] + 1);
                doesNotWrap[i >> 6] |= (long) ((bottom[i] - top[i]) >>> 31) << i;
            }
        }
        SharedInts rows = r.byDigit(List.of(top, bottom));
        gates.addConstant(rows.bit(ComparisonMask.ROWS - 1), doesNotWrap);
        return rows.joined();
    }

    static int operandWords(int count) {
        return 2 * ComparisonMask.ROWS * count / Long.SIZE;
    }

    /** One bit for each value. */
    static Bits outside(BooleanGates gates, Bits operands) {
        Bits above = ComparisonMask.greater(gates, SharedInts.of(operands, ComparisonMask.ROWS));
        return above.part(0, 2).xor(above.part(1, 2));
    }

    public RangeCheck part(int index, int parts) {
        return new RangeCheck(r.part(index, parts));
    }

    public void wipe() {
        r.wipe();
    }
}
