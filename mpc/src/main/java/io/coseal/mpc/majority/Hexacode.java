package io.coseal.mpc.majority;

import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import java.util.List;

/**
 * Shares among five in GF(4), where Shamir's own would need GF(8) and so a third plane. The secret and the shares are a word of the hexacode: a
 * quadratic polynomial's four values, and its two highest coefficients. Any three of the six fix the rest, and any two are uniform, as with a
 * polynomial of degree 2.
 */
final class Hexacode extends BinaryField {
    static final int MEMBERS = 5;

    private static final int SECRET = 0;

    /** Each place as a linear form in the coefficients of 1, x and x². They are scaled so that all ones is a word, as a constant needs. */
    private static final int[][] FORMS = {{3, 0, 0}, {3, 3, 3}, {2, 3, 1}, {2, 1, 3}, {0, 0, 1}, {0, 1, 0}};

    Hexacode(NodeSet members) {
        super(members, 2);
    }

    /** The code is its own dual under conjugation, so the products of shares with conjugates add up to that of the secrets. */
    @Override
    long[][] conjugate(long[][] y) {
        return new long[][] {WordArrays.xor(y[0], y[1]), y[1]};
    }

    /** For three points, or for the secret from all five, which is their sum. */
    @Override
    public int lagrange(List<Integer> points, int point, int x) {
        if (points.size() == MEMBERS && x == SECRET) {
            return 1;
        }
        int[] others = points.stream()
                .filter(other -> other != point)
                .mapToInt(other -> other)
                .toArray();
        return multiply(determinant(x, others[0], others[1]), inverse(determinant(point, others[0], others[1])));
    }

    private int determinant(int a, int b, int c) {
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3;
            int k = (i + 2) % 3;
            sum ^= multiply(FORMS[a][i], multiply(FORMS[b][j], FORMS[c][k]) ^ multiply(FORMS[b][k], FORMS[c][j]));
        }
        return sum;
    }
}
