package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import java.util.Arrays;
import java.util.List;

/** The preprocessing for, and the single use of, reducing values mod q by an even divisor m of q − 1, onto bits. */
public record RemainderToBits(ComparisonMask r, SharedInts remainder, int modulus) {
    public static RemainderToBits prepare(SharedGates gates, int count, int modulus) {
        ReducedMask r = ReducedMask.prepare(gates, count);
        return new RemainderToBits(
                ComparisonMask.of(gates, r), ModularReduction.remainder(gates, r.bits(), modulus), modulus);
    }

    /** To be opened. */
    public Shares masked(Shares x) {
        return x.minus(r.value());
    }

    /** The input of {@link #of}. With a = x − r open, x = a + r − q·[r > q − 1 − a], and q ≡ 1 mod m. */
    public Bits operands(BooleanGates gates, int[] a) {
        SharedInts wraps = r.byDigit(
                List.of(Arrays.stream(a).map(value -> Field.Q - 1 - value).toArray()));
        SharedInts aLessOne = gates.constant(
                Arrays.stream(a).map(value -> (value + modulus - 1) % modulus).toArray(), remainder.width());
        return wraps.below(remainder).below(aLessOne).joined();
    }

    static int operandWords(int count, int modulus) {
        return rows(modulus) * count / Long.SIZE;
    }

    static SharedInts of(BooleanGates gates, Bits operands, int modulus) {
        SharedInts rows = SharedInts.of(operands, rows(modulus));
        int width = BitPacking.bitLength(modulus - 1);
        Bits wraps = ComparisonMask.greater(gates, rows.range(0, ComparisonMask.ROWS));
        boolean powerOfTwo = Integer.bitCount(modulus) == 1;
        SharedInts sum = new Adder(gates, rows.words(), powerOfTwo ? width : width + 1)
                .add(rows.range(ComparisonMask.ROWS, ComparisonMask.ROWS + width))
                .add(rows.range(ComparisonMask.ROWS + width, rows.width()))
                .add(gates.not(wraps), 1)
                .sum();
        return powerOfTwo ? sum : ModularReduction.reduceBelow(gates, sum, 2 * modulus - 1, modulus);
    }

    public RemainderToBits part(int index, int parts) {
        return new RemainderToBits(r.part(index, parts), remainder.part(index, parts), modulus);
    }

    public void wipe() {
        r.wipe();
        remainder.wipe();
    }

    private static int rows(int modulus) {
        return ComparisonMask.ROWS + 2 * BitPacking.bitLength(modulus - 1);
    }
}
