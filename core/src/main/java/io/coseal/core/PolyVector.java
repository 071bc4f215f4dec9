package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** A vector of polynomials of R_q, laid end to end in one array. */
public final class PolyVector implements Wipeable {
    private final int[] coefficients;

    private PolyVector(int[] coefficients) {
        this.coefficients = coefficients;
    }

    /** Takes the array without copying it. Every value must be in [0, q). */
    public static PolyVector wrap(int[] coefficients) {
        if (coefficients.length % N != 0) {
            throw new IllegalArgumentException(coefficients.length + " coefficients are not whole polynomials");
        }
        return new PolyVector(coefficients);
    }

    /** The array itself, not a copy. */
    public int[] coefficients() {
        return coefficients;
    }

    public PolyVector plus(PolyVector other) {
        return combine(other, Field::add);
    }

    public PolyVector minus(PolyVector other) {
        return combine(other, Field::subtract);
    }

    public PolyVector map(IntUnaryOperator function) {
        int[] result = new int[coefficients.length];
        Arrays.setAll(result, i -> function.applyAsInt(coefficients[i]));
        return new PolyVector(result);
    }

    public PolyVector combine(PolyVector other, IntBinaryOperator function) {
        int[] result = new int[coefficients.length];
        Arrays.setAll(result, i -> function.applyAsInt(coefficients[i], other.coefficients[i]));
        return new PolyVector(result);
    }

    /** ‖·‖∞, for public vectors only: the time may depend on the values. */
    public int infinityNorm() {
        return Arrays.stream(coefficients)
                .map(x -> Math.abs(Field.centered(x)))
                .max()
                .orElse(0);
    }

    /** Whether ‖·‖∞ is below the bound, in a time that does not depend on the values. */
    public boolean isBelow(int bound) {
        int outside = 0;
        for (int coefficient : coefficients) {
            int x = Field.centered(coefficient);
            outside |= (bound - 1 - x) | (bound - 1 + x);
        }
        return outside >= 0;
    }

    @Override
    public void wipe() {
        Arrays.fill(coefficients, 0);
    }

    public NttVector ntt() {
        int[] result = coefficients.clone();
        for (int offset = 0; offset < result.length; offset += N) {
            Ntt.forward(result, offset);
        }
        return new NttVector(result);
    }
}
