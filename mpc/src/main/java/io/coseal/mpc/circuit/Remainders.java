package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import java.util.Arrays;
import java.util.List;

/** The preprocessing for, and the single use of, reducing values mod q by an even divisor m of q − 1, onto bits. */
public record Remainders(Comparand r, Word remainder, int modulus) {
    public static Remainders prepare(Gates gates, int count, int modulus) {
        ReducedMask r = ReducedMask.prepare(gates, count);
        return new Remainders(Comparand.of(gates, r), Modular.remainder(gates, r.bits(), modulus), modulus);
    }

    /** To be opened. */
    public Shares masked(Shares x) {
        return x.minus(r.value());
    }

    /** The input of {@link #of}. With a = x − r open, x = a + r − q·[r > q − 1 − a], and q ≡ 1 mod m. */
    public Bits operands(Logic gates, int[] a) {
        Word wraps = r.byDigit(
                List.of(Arrays.stream(a).map(value -> Field.Q - 1 - value).toArray()));
        Word aLessOne = gates.constant(
                Arrays.stream(a).map(value -> (value + modulus - 1) % modulus).toArray(), remainder.width());
        return wraps.below(remainder).below(aLessOne).joined();
    }

    static int operandWords(int count, int modulus) {
        return rows(modulus) * count / Long.SIZE;
    }

    static Word of(Logic gates, Bits operands, int modulus) {
        Word rows = Word.of(operands, rows(modulus));
        int width = BitPacking.bitLength(modulus - 1);
        Bits wraps = Comparand.greater(gates, rows.range(0, Comparand.ROWS));
        boolean powerOfTwo = Integer.bitCount(modulus) == 1;
        Word sum = new Adder(gates, rows.words(), powerOfTwo ? width : width + 1)
                .add(rows.range(Comparand.ROWS, Comparand.ROWS + width))
                .add(rows.range(Comparand.ROWS + width, rows.width()))
                .add(gates.not(wraps), 1)
                .sum();
        return powerOfTwo ? sum : Modular.reduceBelow(gates, sum, 2 * modulus - 1, modulus);
    }

    public Remainders part(int index, int parts) {
        return new Remainders(r.part(index, parts), remainder.part(index, parts), modulus);
    }

    public void wipe() {
        r.wipe();
        remainder.wipe();
    }

    private static int rows(int modulus) {
        return Comparand.ROWS + 2 * BitPacking.bitLength(modulus - 1);
    }
}
