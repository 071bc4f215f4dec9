package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Word;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reduction of bit-sliced integers. */
public final class Modular {
    /** q = 2^23 − (2^13 − 1). */
    private static final int FOLD_BITS = 13;

    private Modular() {}

    /** The low bits of the sum mod q of up to 1,000 integers below q. */
    static Word sumModQ(Logic gates, List<Word> addends, int width) {
        return sumModQ(gates, addends, new Word(List.of()), 0, width);
    }

    /** The same with a multiple of small integers added, which must stay below 2^13. It needs two addends or more. */
    static Word sumModQ(Logic gates, List<Word> addends, Word small, int factor, int width) {
        int words = addends.get(0).words();
        int overflowBits = BitPacking.bitLength(addends.size() - 1);
        Adder adder = new Adder(gates, words, Field.BITS + overflowBits);
        addends.forEach(adder::add);
        IntStream.range(0, small.width()).forEach(bit -> adder.add(small.bit(bit), factor << bit));
        Word total = adder.sum();
        if (overflowBits == 0) {
            return total.range(0, width);
        }

        // With total = low + 2^23·h, let u = low + (2^13 − 1)·h, which is below 2q. Then
        // v = u − q + 2^23 = low + 2^13·h + (2^13 − 1 − h), and those last two terms are just h and ¬h.
        Word h = total.range(Field.BITS, total.width());
        Word padding =
                new Word(Collections.nCopies(FOLD_BITS - overflowBits, h.bit(0).zeros()));
        Word v = new Adder(gates, words, Field.BITS + 1)
                .add(total.range(0, Field.BITS))
                .add(h.below(padding).map(gates::not).below(h))
                .sum();
        Bits belowQ = gates.not(v.bit(Field.BITS));
        return new Adder(gates, words, width).add(v).add(belowQ, Field.Q).sum();
    }

    /** x mod a small public modulus. */
    static Word remainder(Logic gates, Word x, int modulus) {
        int twos = Integer.numberOfTrailingZeros(modulus);
        int odd = modulus >> twos;
        Word low = x.range(0, twos);
        return odd == 1 ? low : low.below(oddRemainder(gates, x.range(twos, x.width()), odd));
    }

    /** Adds up the bits' own remainders, and then does long division on that small sum. */
    private static Word oddRemainder(Logic gates, Word x, int modulus) {
        int[] weights =
                IntStream.range(0, x.width()).map(i -> (1 << i) % modulus).toArray();
        int largest = Arrays.stream(weights).sum();
        Adder adder = new Adder(gates, x.words(), BitPacking.bitLength(largest));
        for (int i = 0; i < weights.length; i++) {
            adder.add(x.bit(i), weights[i]);
        }
        return reduceBelow(gates, adder.sum(), largest, modulus);
    }

    /** x mod the modulus by long division, for an x that is at most a few times as large. */
    public static Word reduceBelow(Logic gates, Word x, int largest, int modulus) {
        Word rest = x;
        for (int multiple = modulus * Integer.highestOneBit(largest / modulus); multiple >= modulus; multiple /= 2) {
            int width = rest.width();
            Word less = new Adder(gates, x.words(), width + 1)
                    .add(rest)
                    .add((1 << width) - multiple)
                    .sum();
            int remaining = BitPacking.bitLength(multiple - 1);
            rest = gates.select(less.bit(width), less.range(0, remaining), rest.range(0, remaining));
        }
        return rest;
    }
}
