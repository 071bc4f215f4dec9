package io.coseal.core;

/** High and low bits of a coefficient: FIPS 204, §7.4. None branches or divides on its argument. */
public final class Rounding {
    private Rounding() {}

    /** r1 of Power2Round, Algorithm 35. */
    static int power2RoundHigh(int r) {
        return (r + (1 << (ParameterSet.D - 1)) - 1) >> ParameterSet.D;
    }

    /** r0 of Power2Round, mod q. */
    static int power2RoundLow(int r) {
        return Field.fromSigned(r - (power2RoundHigh(r) << ParameterSet.D));
    }

    /** HighBits, Algorithm 37. The top interval wraps round to 0. */
    public static int highBits(ParameterSet params, int r) {
        // The dividend is below 2^24, so a reciprocal of 48 bits gives the exact quotient.
        int r1 = (int) (((r + params.gamma2() - 1) * params.reciprocal()) >>> 48);
        return r1 & ((r1 - params.delta()) >> 31);
    }

    /** LowBits, Algorithm 38, mod q. */
    public static int lowBits(ParameterSet params, int r) {
        return Field.subtract(r, 2 * params.gamma2() * highBits(params, r));
    }
}
