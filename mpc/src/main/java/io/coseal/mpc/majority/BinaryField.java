package io.coseal.mpc.majority;

import io.coseal.core.BitPacking;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.link.Members;
import java.util.ArrayList;
import java.util.List;

/**
 * GF(4) or GF(8), in which bits are Shamir-shared. A member's point is its place in the signing set,
 * from 1. A vector of elements is one plane for each bit of an element, so a secret in GF(2) is plane 0.
 */
final class BinaryField {
    private final Members members;
    private final int degree;

    BinaryField(Members members) {
        this.members = members;
        this.degree = BitPacking.bitLength(members.size());
    }

    int degree() {
        return degree;
    }

    int pointOf(int member) {
        return members.indexOf(member) + 1;
    }

    List<Integer> pointsOf(Iterable<Integer> some) {
        List<Integer> points = new ArrayList<>();
        some.forEach(member -> points.add(pointOf(member)));
        return points;
    }

    /** For public elements. Both x² + x + 1 and x³ + x + 1 are irreducible. */
    int multiply(int a, int b) {
        int product = 0;
        for (int bit = degree - 1; bit >= 0; bit--) {
            product <<= 1;
            product ^= (product >> degree) * (1 << degree | 0b11);
            product ^= (b >> bit & 1) * a;
        }
        return product;
    }

    /** The value at x of the lowest-degree polynomial that is 1 at the point, and 0 at the other points. */
    int lagrange(List<Integer> points, int point, int x) {
        int value = 1;
        for (int other : points) {
            if (other != point) {
                value = multiply(value, multiply(x ^ other, inverse(point ^ other)));
            }
        }
        return value;
    }

    /**
     * Adds factor·x to the target, for a public factor. An x with fewer planes has zeros in the rest,
     * and a target with fewer gets just those planes of the product.
     */
    void addInto(long[][] target, int factor, long[]... x) {
        for (int from = 0; from < x.length; from++) {
            int column = multiply(factor, 1 << from);
            for (int to = 0; to < target.length; to++) {
                if ((column >> to & 1) == 1) {
                    Lanes.xorInto(target[to], x[from]);
                }
            }
        }
    }

    /** Adds plane 0 of factor·x·y to the target. */
    void addProductInto(long[] target, int factor, long[][] x, long[][] y) {
        for (int i = 0; i < degree; i++) {
            for (int j = 0; j < degree; j++) {
                if ((multiply(factor, multiply(1 << i, 1 << j)) & 1) == 1) {
                    Lanes.xorAndInto(target, x[i], y[j]);
                }
            }
        }
    }

    private int inverse(int a) {
        int inverse = 1;
        while (multiply(a, inverse) != 1) {
            inverse++;
        }
        return inverse;
    }
}
