package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One party's parts of the products of two multilinear polynomials, at the points of {0, 1, ∞}^d that have an ∞. Each polynomial is
 * given by its 2^d rows of values on {0, 1}^d. At ∞ it takes its leading coefficient, which is the sum of its values at 0 and 1, as in
 * Karatsuba's multiplication.
 */
final class PointProducts {
    private final UnaryOperator<long[]> hash;

    /** For each number of variables that are left, room for the rows of both polynomials at ∞. */
    private final List<List<Bits>> atInfinity = new ArrayList<>();

    private final long[] product;
    private final long[] hashes;
    private int done;

    private PointProducts(List<Bits> rows, UnaryOperator<long[]> hash) {
        this.hash = hash;
        int points = 1;
        for (int size = 1; size < rows.size(); size *= 2) {
            atInfinity.add(Stream.generate(rows.get(0)::zeros).limit(2L * size).toList());
            points *= 3;
        }
        product = new long[rows.get(0).words()];
        hashes = new long[(points - rows.size()) * Ghash.WORDS];
    }

    /**
     * @param y as {@link BitSharing#dual} gives it
     * @return the hash of the part at each such point, with the first variable changing slowest
     */
    static long[] hashed(List<Bits> x, List<Bits> y, UnaryOperator<long[]> hash) {
        PointProducts products = new PointProducts(x, hash);
        products.visit(x, y, false);
        products.atInfinity.forEach(rows -> rows.forEach(Bits::wipe));
        Arrays.fill(products.product, 0);
        return products.hashes;
    }

    /** Merges the values at such points with those on {0, 1}^d, into the order of all points. */
    static List<Bits> atAllPoints(List<Bits> withInfinity, List<Bits> without) {
        Iterator<Bits> with = withInfinity.iterator();
        Iterator<Bits> others = without.iterator();
        return IntStream.range(0, withInfinity.size() + without.size())
                .mapToObj(point -> Integer.toString(point, 3).contains("2") ? with.next() : others.next())
                .toList();
    }

    private void visit(List<Bits> x, List<Bits> y, boolean hasInfinity) {
        if (x.size() == 1) {
            if (hasInfinity) {
                Arrays.fill(product, 0);
                BitSharing.addPartOfProduct(product, x.get(0), y.get(0));
                System.arraycopy(hash.apply(product), 0, hashes, done++ * Ghash.WORDS, Ghash.WORDS);
            }
            return;
        }
        int half = x.size() / 2;
        visit(x.subList(0, half), y.subList(0, half), hasInfinity);
        visit(x.subList(half, 2 * half), y.subList(half, 2 * half), hasInfinity);
        List<Bits> room = atInfinity.get(Integer.numberOfTrailingZeros(half));
        visit(addHalves(x, room.subList(0, half)), addHalves(y, room.subList(half, 2 * half)), true);
    }

    private static List<Bits> addHalves(List<Bits> rows, List<Bits> sums) {
        for (int i = 0; i < sums.size(); i++) {
            long[][] atZero = rows.get(i).planes();
            long[][] atOne = rows.get(sums.size() + i).planes();
            for (int plane = 0; plane < atZero.length; plane++) {
                WordArrays.xor(atZero[plane], atOne[plane], sums.get(i).planes()[plane]);
            }
        }
        return sums;
    }
}
