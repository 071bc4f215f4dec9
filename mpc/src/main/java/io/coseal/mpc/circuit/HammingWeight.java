package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.mpc.engine.BitSlices;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import java.util.stream.IntStream;

/** Compares the number of ones in shared vectors with a public limit. */
final class HammingWeight {
    private HammingWeight() {}

    /** @return one word for each of the vectors, which lie end to end: 1 if it is within the limit, and otherwise 0 */
    static Bits atMost(BooleanGates gates, Bits bits, int vectors, int limit) {
        int words = bits.words() / vectors;
        Adder byLane = new Adder(gates, vectors, BitPacking.bitLength(words));
        BitLayout.transpose(bits, vectors).split(words).forEach(word -> byLane.add(word, 1));
        SharedInts counts = byLane.sum();

        // The total carries into the top bit exactly when it is over the limit.
        int top = BitPacking.bitLength(words * Long.SIZE);
        Adder total = new Adder(gates, vectors, top + 1).add((1 << top) - 1 - limit);
        IntStream.range(0, Long.SIZE).forEach(lane -> total.add(counts.map(slice -> BitLayout.shiftDown(slice, lane))));
        return gates.not(total.sum().bit(top)).and(BitSlices.filled(vectors, 1));
    }

    /** The same for a limit of zero, with fewer gates. */
    static Bits isZero(BooleanGates gates, Bits bits, int vectors) {
        Bits clear = gates.all(gates.not(BitLayout.transpose(bits, vectors)).split(bits.words() / vectors));
        for (int lanes = Long.SIZE / 2; lanes > 0; lanes /= 2) {
            clear = gates.and(clear, BitLayout.shiftDown(clear, lanes));
        }
        return clear.and(BitSlices.filled(vectors, 1));
    }
}
