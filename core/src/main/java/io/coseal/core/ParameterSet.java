package io.coseal.core;

/** FIPS 204, Table 1. */
public enum ParameterSet {
    ML_DSA_44(4, 4, 2, 39, 128, 17, 44, 80),
    ML_DSA_65(6, 5, 4, 49, 192, 19, 16, 55),
    ML_DSA_87(8, 7, 2, 60, 256, 19, 16, 75);

    /** Coefficients in a polynomial. */
    public static final int N = 256;

    /** Bits dropped from t. */
    public static final int D = 13;

    private final int k;
    private final int l;
    private final int eta;
    private final int tau;
    private final int lambda;
    private final int logGamma1;
    private final int delta;
    private final int omega;
    private final long reciprocal;

    ParameterSet(int k, int l, int eta, int tau, int lambda, int logGamma1, int delta, int omega) {
        this.k = k;
        this.l = l;
        this.eta = eta;
        this.tau = tau;
        this.lambda = lambda;
        this.logGamma1 = logGamma1;
        this.delta = delta;
        this.omega = omega;
        reciprocal = (1L << 48) / ((Field.Q - 1) / delta) + 1;
    }

    /** Finds a set by the standard's name for it, such as {@code ML-DSA-65}. */
    public static ParameterSet named(String name) {
        return valueOf(name.replace('-', '_'));
    }

    public int k() {
        return k;
    }

    public int l() {
        return l;
    }

    public int eta() {
        return eta;
    }

    public int tau() {
        return tau;
    }

    public int omega() {
        return omega;
    }

    public int beta() {
        return tau * eta;
    }

    public int gamma1() {
        return 1 << logGamma1;
    }

    public int gamma2() {
        return (Field.Q - 1) / (2 * delta);
    }

    /** (q − 1) / 2γ2: how many values a coefficient of w1 can take. */
    public int delta() {
        return delta;
    }

    /** ⌈2^48 / 2γ2⌉. */
    long reciprocal() {
        return reciprocal;
    }

    /** Bits in a packed coefficient of y or z. */
    public int maskBits() {
        return logGamma1 + 1;
    }

    /** Bits in a packed coefficient of w1. */
    public int w1Bits() {
        return BitPacking.bitLength(delta - 1);
    }

    /** The length of c̃. */
    public int commitmentHashBytes() {
        return lambda / 4;
    }

    public int signatureBytes() {
        return commitmentHashBytes() + BitPacking.packedLength(l * N, maskBits()) + omega + k;
    }

    /** An attempt is rejected unless ‖z‖∞ is below this. */
    public int zBound() {
        return gamma1() - beta();
    }

    /** An attempt is rejected unless ‖r0‖∞ is below this. */
    public int r0Bound() {
        return gamma2() - beta();
    }

    @Override
    public String toString() {
        return name().replace('_', '-');
    }
}
