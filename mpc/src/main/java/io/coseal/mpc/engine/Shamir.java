package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.NodeSet;
import java.util.Arrays;
import java.util.List;

/** Shamir sharing of vectors mod q. A node's point is its id. */
public final class Shamir {
    private Shamir() {}

    /** The value at x of the lowest-degree polynomial that is 1 at the point, and 0 at the other points. */
    public static int lagrange(Iterable<Integer> points, int point, int x) {
        int numerator = 1;
        int denominator = 1;
        for (int other : points) {
            if (other != point) {
                numerator = Field.multiply(numerator, Field.subtract(x, other));
                denominator = Field.multiply(denominator, Field.subtract(point, other));
            }
        }
        return Field.multiply(numerator, Field.inverse(denominator));
    }

    /** The value at x of the polynomials through these shares, which are in the holders' order. */
    public static int[] interpolate(NodeSet holders, List<int[]> shares, int x) {
        int[] result = new int[shares.get(0).length];
        for (int i = 0; i < holders.size(); i++) {
            Residues.addInto(result, lagrange(holders, holders.get(i), x), shares.get(i));
        }
        return result;
    }

    /** Fresh shares of the values, in the holders' order. */
    public static List<int[]> deal(int[] values, int degree, NodeSet holders) {
        List<int[]> shares = holders.ids().stream().map(id -> values.clone()).toList();
        Prg random = Prg.fresh();
        for (int power = 1; power <= degree; power++) {
            int[] coefficients = random.residues(values.length);
            for (int i = 0; i < holders.size(); i++) {
                Residues.addInto(shares.get(i), Field.power(holders.get(i), power), coefficients);
            }
            Arrays.fill(coefficients, 0);
        }
        random.wipe();
        return shares;
    }
}
