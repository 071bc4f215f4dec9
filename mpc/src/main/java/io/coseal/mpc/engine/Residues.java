package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.LabelledHash;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loops over whole arrays of values mod q. */
public final class Residues {
    private static final int PRODUCTS_IN_A_LONG = 1 << 16;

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

    /** The map to random combinations of a vector of this length that ends in that many pads, each under one of them. */
    public static UnaryOperator<int[]> paddedCombinations(int length, int pads, byte[] coin) {
        Prg stream = new Prg(LabelledHash.of("padded combinations").with(coin));
        List<int[]> coefficients = Stream.generate(() -> stream.residues(length - pads))
                .limit(pads)
                .toList();
        return padded -> IntStream.range(0, pads)
                .map(i -> Field.add(dot(coefficients.get(i), padded), padded[length - pads + i]))
                .toArray();
    }

    /** The inner product over the length of x. */
    public static int dot(int[] x, int[] y) {
        int sum = 0;
        for (int from = 0; from < x.length; from += PRODUCTS_IN_A_LONG) {
            long part = sum;
            for (int i = from, to = Math.min(x.length, from + PRODUCTS_IN_A_LONG); i < to; i++) {
                part += (long) x[i] * y[i];
            }
            sum = Field.reduce(part);
        }
        return sum;
    }
}
