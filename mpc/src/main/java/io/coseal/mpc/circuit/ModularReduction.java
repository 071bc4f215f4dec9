package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reduction of bit-sliced integers. */
public final class ModularReduction {
    /** q = 2^23 − (2^13 − 1). */
    static final int FOLD_BITS = 13;

    private ModularReduction() {}

    /** The low bits of the sum mod q of up to 1,000 integers below q. */
    static SharedInts sumModQ(BooleanGates gates, List<SharedInts> addends, int width) {
        return sumModQ(gates, addends, new SharedInts(List.of()), 0, width);
    }

    /** The same with a multiple of small integers added, which must stay below 2^13. It needs two addends or more. */
    static SharedInts sumModQ(BooleanGates gates, List<SharedInts> addends, SharedInts small, int factor, int width) {
        int words = addends.get(0).words();
        int overflowBits = BitPacking.bitLength(addends.size() - 1);
        Adder adder = new Adder(gates, words, Field.BITS + overflowBits);
        addends.forEach(adder::add);
        IntStream.range(0, small.width()).forEach(bit -> adder.add(small.bit(bit), factor << bit));
        SharedInts total = adder.sum();
        if (overflowBits == 0) {
            return total.range(0, width);
        }

        // With total = low + 2^23·h, let u = low + (2^13 − 1)·h, which is below 2q. Then
        // v = u − q + 2^23 = low + 2^13·h + (2^13 − 1 − h), and those last two terms are just h and ¬h.
        SharedInts h = total.range(Field.BITS, total.width());
        SharedInts padding = new SharedInts(
                Collections.nCopies(FOLD_BITS - overflowBits, h.bit(0).zeros()));
        SharedInts v = new Adder(gates, words, Field.BITS + 1)
                .add(total.range(0, Field.BITS))
                .add(h.below(padding).map(gates::not).below(h))
                .sum();
        Bits belowQ = gates.not(v.bit(Field.BITS));
        return new Adder(gates, words, width).add(v).add(belowQ, Field.Q).sum();
    }

    /** x mod a small public modulus. */
    static SharedInts remainder(BooleanGates gates, SharedInts x, int modulus) {
        int twos = Integer.numberOfTrailingZeros(modulus);
        int odd = modulus >> twos;
        SharedInts low = x.range(0, twos);
        return odd == 1 ? low : low.below(oddRemainder(gates, x.range(twos, x.width()), odd));
    }

    /** Adds up the bits' own remainders, and then does long division on that small sum. */
    private static SharedInts oddRemainder(BooleanGates gates, SharedInts x, int modulus) {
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
    public static SharedInts reduceBelow(BooleanGates gates, SharedInts x, int largest, int modulus) {
        SharedInts rest = x;
        for (int multiple = modulus * Integer.highestOneBit(largest / modulus); multiple >= modulus; multiple /= 2) {
            int width = rest.width();
            SharedInts less = new Adder(gates, x.words(), width + 1)
                    .add(rest)
                    .add((1 << width) - multiple)
                    .sum();
            int remaining = BitPacking.bitLength(multiple - 1);
            rest = gates.select(less.bit(width), less.range(0, remaining), rest.range(0, remaining));
        }
        return rest;
    }
}
