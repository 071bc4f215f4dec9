package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.LabelledHash;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Loops over whole arrays of values mod q. */
public final class Residues {
    private Residues() {}

    public static int[] filled(int count, int value) {
        int[] result = new int[count];
        Arrays.fill(result, value);
        return result;
    }

    /** x + factor·y, for a public factor. */
    public static int[] plus(int[] x, int factor, int[] y) {
        if (x.length != y.length) {
            throw new IllegalArgumentException("vectors of " + x.length + " and " + y.length + " values");
        }
        int[] result = x.clone();
        addInto(result, factor, y);
        return result;
    }

    public static void addInto(int[] target, int factor, int[] y) {
        if (factor == 1) {
            for (int i = 0; i < target.length; i++) {
                target[i] = Field.add(target[i], y[i]);
            }
        } else if (factor == Field.Q - 1) {
            for (int i = 0; i < target.length; i++) {
                target[i] = Field.subtract(target[i], y[i]);
            }
        } else {
            for (int i = 0; i < target.length; i++) {
                target[i] = Field.reduce(target[i] + (long) factor * y[i]);
            }
        }
    }

    /** Random combinations of a vector that ends in that many pads, each under one of them. */
    public static int[] paddedCombinations(int[] padded, int pads, byte[] coin) {
        Prg coefficients = new Prg(LabelledHash.of("padded combinations").with(coin));
        int length = padded.length - pads;
        return IntStream.range(0, pads)
                .map(i -> Field.add(dot(coefficients.residues(length), padded), padded[length + i]))
                .toArray();
    }

    /** The inner product over the length of x. */
    public static int dot(int[] x, int[] y) {
        int sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum = Field.reduce(sum + (long) x[i] * y[i]);
        }
        return sum;
    }
}
