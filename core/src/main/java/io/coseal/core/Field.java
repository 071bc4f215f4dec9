package io.coseal.core;

/** Arithmetic mod q on values in [0, q), with no branch or division that depends on them. */
public final class Field {
    public static final int Q = 8_380_417;
    public static final int BITS = 23;

    /** ⌊2^64 / q⌋. */
    private static final long BARRETT = Long.divideUnsigned(-1L, Q);

    private Field() {}

    public static int add(int a, int b) {
        return fromSigned(a + b - Q);
    }

    public static int subtract(int a, int b) {
        return fromSigned(a - b);
    }

    public static int multiply(int a, int b) {
        return reduce((long) a * b);
    }

    /** Reduces any x ≥ 0. The estimated quotient is at most one too small. */
    public static int reduce(long x) {
        return fromSigned((int) (x - Math.multiplyHigh(x, BARRETT) * Q) - Q);
    }

    /** The same in 32 bits, which the JIT vectorises. q is so near 2^23 that a shift estimates the quotient. */
    public static int reduceInt(int x) {
        return fromSigned(x - (x >> BITS) * Q - Q);
    }

    /** Maps x in [−q, q) to [0, q). */
    public static int fromSigned(int x) {
        return x + ((x >> 31) & Q);
    }

    /** x mod± q. */
    public static int centered(int x) {
        return x - ((((Q - 1) / 2 - x) >> 31) & Q);
    }

    /** The time depends on the exponent, which must be public. */
    public static int power(int base, int exponent) {
        int result = 1;
        for (int bit = 31 - Integer.numberOfLeadingZeros(exponent); bit >= 0; bit--) {
            result = multiply(result, result);
            if ((exponent >> bit & 1) == 1) {
                result = multiply(result, base);
            }
        }
        return result;
    }

    public static int inverse(int x) {
        return power(x, Q - 2);
    }
}
