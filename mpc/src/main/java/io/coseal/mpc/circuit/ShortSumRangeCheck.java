package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;

/**
 * Integers V in [0, M) on bits, to which a short x will be added, with |x| ≤ reach. The sum must lie in [lowest,
 * M − reach). That can fail only near an end, where V's high bits are all alike, so only its low bits need meet x.
 *
 * @param near whether the high bits are all alike
 * @param upper whether they are ones
 * @param upperOffset near the lower end, the sum fails if low + x is below {@code lowest}. Near the upper end, it
 *     fails unless low + x + this is.
 */
record ShortSumRangeCheck(SharedInts low, Bits near, Bits upper, int upperOffset) {
    /** M's high bits must be all ones, or all ones and one more. */
    static ShortSumRangeCheck of(BooleanGates gates, SharedInts v, int lowBits, int modulus, int lowest, int reach) {
        Bits upper = v.bit(v.width() - 1);
        Bits notUpper = gates.not(upper);
        Bits near = gates.all(v.range(lowBits, v.width() - 1).bits().stream()
                .map(notUpper::xor)
                .toList());
        int lastBlock = (1 << v.width()) - (1 << lowBits);
        return new ShortSumRangeCheck(v.range(0, lowBits), near, upper, lowest - (modulus - lastBlock - reach));
    }

    /** A bit of the offset near the upper end, and 0 near the lower. */
    Bits upperOffsetBit(int position) {
        return (upperOffset >> position & 1) == 1 ? upper : upper.zeros();
    }
}
