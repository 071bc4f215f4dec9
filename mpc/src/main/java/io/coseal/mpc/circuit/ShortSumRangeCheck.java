package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;

/**
 * Integers V in [0, M] on bits, to which a short x will be added. The sum must keep its distance from both ends. That can fail only near an
 * end, where V or V − M is small, so only its low bits need meet x.
 *
 * @param low with the carry added, the small one of V and V − M, in two's complement
 * @param near whether either is small
 * @param upper whether that is V − M
 */
record ShortSumRangeCheck(SharedInts low, Bits carry, Bits near, Bits upper) {
    /**
     * @param signed V or V − M less the carry, in two's complement
     * @param lowBits besides the sign
     */
    static ShortSumRangeCheck of(BooleanGates gates, SharedInts signed, Bits carry, int lowBits) {
        Bits upper = signed.bit(signed.width() - 1);
        Bits notUpper = gates.not(upper);
        Bits near = gates.all(signed.range(lowBits, signed.width() - 1).bits().stream()
                .map(notUpper::xor)
                .toList());
        return new ShortSumRangeCheck(signed.range(0, lowBits + 1), carry, near, upper);
    }
}
