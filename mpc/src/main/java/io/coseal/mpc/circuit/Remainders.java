package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;

/** The preprocessing for, and the single use of, reducing values mod q by an even divisor m of q − 1, onto bits. */
public record Remainders(Comparand r, Word remainder, int modulus) {
    public static Remainders prepare(Gates gates, int count, int modulus) {
        ReducedMask r = ReducedMask.prepare(gates, count);
        return new Remainders(Comparand.of(gates, r), Modular.remainder(gates, r.bits(), modulus), modulus);
    }

    /** With a = x − r open, x = a + r − q·[r > q − 1 − a], and q ≡ 1 mod m. */
    public Word of(Gates gates, Shares x) {
        int[] a = gates.engine().open(Opening.MASKED, x.minus(r.value()));
        Bits wraps = r.greaterThan(
                        gates,
                        List.of(Arrays.stream(a)
                                .map(value -> Field.Q - 1 - value)
                                .toArray()))
                .get(0);
        int width = remainder.width();
        Word aLessOne = gates.constant(
                Arrays.stream(a).map(value -> (value + modulus - 1) % modulus).toArray(), width);
        boolean powerOfTwo = Integer.bitCount(modulus) == 1;
        Word sum = new Adder(gates, remainder.words(), powerOfTwo ? width : width + 1)
                .add(remainder)
                .add(aLessOne)
                .add(gates.not(wraps), 1)
                .sum();
        Word result = powerOfTwo ? sum : Modular.reduceBelow(gates, sum, 2 * modulus - 1, modulus);
        wipe();
        return result;
    }

    public Remainders part(int index, int parts) {
        return new Remainders(r.part(index, parts), remainder.part(index, parts), modulus);
    }

    public void wipe() {
        r.wipe();
        remainder.wipe();
    }
}
