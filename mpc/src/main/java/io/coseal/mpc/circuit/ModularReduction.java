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

    /** Adding a negative constant would take a gate for each bit, so {@link #signedSum} leaves that to its callers, who do it mod q. */
    static final int OFFSET = 15;

    private ModularReduction() {}

    /** The low bits of the sum mod q of up to 1,000 integers below q. */
    static SharedInts sumModQ(BooleanGates gates, List<SharedInts> addends, int width) {
        int words = addends.get(0).words();
        int overflowBits = BitPacking.bitLength(addends.size() - 1);
        Adder adder = new Adder(gates, words, Field.BITS + overflowBits);
        addends.forEach(adder::add);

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

    /**
     * An integer t with |t| < 0.9·q, in 24 bits of two's complement, that equals the sum plus {@link #OFFSET} mod q. It takes two chains of carries
     * fewer than {@link #sumModQ} would.
     *
     * @param addends up to 127 integers of 23 bits
     * @param small whose multiple by the factor is added too, and must stay below 2^13
     */
    static SharedInts signedSum(BooleanGates gates, List<SharedInts> addends, SharedInts small, int factor) {
        int words = addends.get(0).words();
        int quotientBits = BitPacking.bitLength(addends.size());
        List<SharedInts> two = Adder.carrySave(gates, addends);

        // The top bits give k, such that the sum less k·2^23 lies in [−2^22, 3·2^21).
        SharedInts k = new Adder(gates, words, 2 + quotientBits)
                .addHighBits(two, Field.BITS - 2)
                .add(2)
                .sum()
                .range(2, 2 + quotientBits);

        // Mod 2^24, −k·q is (2^23 + 2^13)·k − k. And ¬k is −k plus all ones.
        Adder sum =
                new Adder(gates, words, Field.BITS + 1).add(k.map(gates::not)).add(OFFSET - ((1 << quotientBits) - 1));
        two.forEach(sum::add);
        IntStream.range(0, quotientBits).forEach(bit -> sum.add(k.bit(bit), (1 << Field.BITS | 1 << FOLD_BITS) << bit));
        IntStream.range(0, small.width()).forEach(bit -> sum.add(small.bit(bit), factor << bit));
        return sum.sum();
    }

    /** The low bits of t mod q, for a t from {@link #signedSum}. */
    static SharedInts reduced(BooleanGates gates, SharedInts t, int width) {
        return new Adder(gates, t.words(), width)
                .add(t)
                .add(t.bit(Field.BITS), Field.Q)
                .sum();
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
