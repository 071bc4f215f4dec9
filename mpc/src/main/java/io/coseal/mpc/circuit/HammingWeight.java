package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.WordArrays;
import java.util.stream.IntStream;

/** Compares the number of ones in shared vectors with a public limit. */
final class HammingWeight {
    private HammingWeight() {}

    /** @return one word for each of the vectors, which lie end to end: 1 if it is within the limit, and otherwise 0 */
    static Bits atMost(BooleanGates gates, Bits bits, int vectors, int limit) {
        int words = bits.words() / vectors;
        Adder byLane = new Adder(gates, vectors, BitPacking.bitLength(words));
        BitRearrangement.transpose(bits, vectors).split(words).forEach(word -> byLane.add(word, 1));
        SharedInts counts = byLane.sum();

        // The total carries into the top bit exactly when it is over the limit.
        int top = BitPacking.bitLength(words * Long.SIZE);
        Adder total = new Adder(gates, vectors, top + 1).add((1 << top) - 1 - limit);
        IntStream.range(0, Long.SIZE)
                .forEach(lane -> total.add(counts.map(slice -> BitRearrangement.shiftDown(slice, lane))));
        return gates.not(total.sum().bit(top)).and(WordArrays.filled(vectors, 1));
    }

    /** The same for a limit of zero, with fewer gates. */
    static Bits isZero(BooleanGates gates, Bits bits, int vectors) {
        Bits clear =
                gates.all(gates.not(BitRearrangement.transpose(bits, vectors)).split(bits.words() / vectors));
        for (int lanes = Long.SIZE / 2; lanes > 0; lanes /= 2) {
            clear = gates.and(clear, BitRearrangement.shiftDown(clear, lanes));
        }
        return clear.and(WordArrays.filled(vectors, 1));
    }
}
