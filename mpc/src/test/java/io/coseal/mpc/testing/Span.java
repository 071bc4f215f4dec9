package io.coseal.mpc.testing;

import io.coseal.core.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Gaussian elimination mod 2 or mod q. */
public final class Span {
    private Span() {}

    /** Whether some linear combination of the rows is the target. */
    public static boolean contains(List<int[]> rows, int[] target, int prime) {
        int[] rest = target.clone();
        for (int[] row : reduced(rows, prime)) {
            eliminate(rest, row, prime);
        }
        return Arrays.stream(rest).allMatch(value -> value == 0);
    }

    /** The rows of the reduced echelon form that are not zero, in the order of the rows that they came from. */
    public static List<int[]> reduced(List<int[]> rows, int prime) {
        List<int[]> basis = new ArrayList<>();
        for (int[] given : rows) {
            int[] row = given.clone();
            basis.forEach(earlier -> eliminate(row, earlier, prime));
            if (pivot(row) >= 0) {
                long inverse = prime == 2 ? 1 : Field.inverse(row[pivot(row)]);
                Arrays.setAll(row, i -> (int) (row[i] * inverse % prime));
                basis.forEach(earlier -> eliminate(earlier, row, prime));
                basis.add(row);
            }
        }
        return basis;
    }

    private static void eliminate(int[] target, int[] row, int prime) {
        long factor = target[pivot(row)];
        Arrays.setAll(target, i -> Math.floorMod(target[i] - factor * row[i], prime));
    }

    private static int pivot(int[] row) {
        return IntStream.range(0, row.length)
                .filter(i -> row[i] != 0)
                .findFirst()
                .orElse(-1);
    }
}
