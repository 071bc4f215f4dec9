package io.coseal.mpc.majority;

import io.coseal.core.BitPacking;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import java.util.Arrays;
import java.util.List;

/**
 * GF(4) to GF(64), in which bits are Shamir-shared. A member's point is its place in the signing set,
 * from 1. A vector of elements is one plane for each bit of an element, so a secret in GF(2) is plane 0.
 */
sealed class BinaryField implements VectorField<long[][]> permits Hexacode {
    private final NodeSet members;
    private final int degree;

    BinaryField(NodeSet members, int degree) {
        this.members = members;
        this.degree = degree;
    }

    static BinaryField of(NodeSet members) {
        return members.size() == Hexacode.MEMBERS
                ? new Hexacode(members)
                : new BinaryField(members, BitPacking.bitLength(members.size()));
    }

    /** The form of a share that is multiplied with another. It may use the same arrays. */
    long[][] conjugate(long[][] y) {
        return y;
    }

    int degree() {
        return degree;
    }

    @Override
    public int pointOf(int member) {
        return members.indexOf(member) + 1;
    }

    /** For public elements. The modulus is x^degree + x + 1, but x^5 + x² + 1 where that one factors. */
    int multiply(int a, int b) {
        int product = 0;
        for (int bit = degree - 1; bit >= 0; bit--) {
            product <<= 1;
            product ^= (product >> degree) * (1 << degree | (degree == 5 ? 0b101 : 0b11));
            product ^= (b >> bit & 1) * a;
        }
        return product;
    }

    @Override
    public int lagrange(List<Integer> points, int point, int x) {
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
    @Override
    public void addInto(long[][] target, int factor, long[][] x) {
        for (int from = 0; from < x.length; from++) {
            int column = multiply(factor, 1 << from);
            for (int to = 0; to < target.length; to++) {
                if ((column >> to & 1) == 1) {
                    WordArrays.xorInto(target[to], x[from]);
                }
            }
        }
    }

    /** The same for a vector of bits. */
    void addInto(long[][] target, int factor, long[] bits) {
        addInto(target, factor, new long[][] {bits});
    }

    @Override
    public long[][] zeros(int length) {
        return WordArrays.zeros(degree, length);
    }

    @Override
    public long[][] random(Prg stream, int length) {
        long[][] planes = new long[degree][];
        Arrays.setAll(planes, plane -> stream.words(length));
        return planes;
    }

    @Override
    public int length(long[][] vector) {
        return vector[0].length;
    }

    @Override
    public long[][] stretch(long[][] vector, int from, int length) {
        int start = Math.min(from, length(vector));
        return Bits.ofPlanes(vector)
                .map(plane -> Arrays.copyOfRange(plane, start, start + length))
                .planes();
    }

    @Override
    public long[][] join(List<long[][]> parts) {
        return Bits.concat(parts.stream().map(Bits::ofPlanes).toList()).planes();
    }

    @Override
    public byte[] encode(long[][] vector) {
        return Packing.bytes(vector);
    }

    @Override
    public long[][] decode(byte[] bytes) {
        return Packing.planes(bytes, degree);
    }

    @Override
    public int encodedLength(int length) {
        return degree * length * Long.BYTES;
    }

    @Override
    public boolean same(long[][] x, long[][] y) {
        return Arrays.deepEquals(x, y);
    }

    int inverse(int a) {
        int inverse = 1;
        while (multiply(a, inverse) != 1) {
            inverse++;
        }
        return inverse;
    }
}
