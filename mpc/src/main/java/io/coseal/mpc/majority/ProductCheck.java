package io.coseal.mpc.majority;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Verifies that c = a ∧ b, for many gates at once, with about as much traffic as they took. It follows the checks of Boyle, Gilboa, Ishai and Nof, and of Goyal
 * and Song: products become values of one polynomial, which is tested at a random point. docs/security.md gives the bound.
 *
 * <p>The gates stand in 64 rows, which are the values of multilinear polynomials a(T), b(T) and c(T) on {0, 1}^6. For a linear hash H, the
 * polynomial h(T) = H(a(T)·b(T)) has degree 2 in each variable, and on {0, 1}^6 it must equal H(c(T)).
 */
final class ProductCheck {
    static final int VARIABLES = 6;
    static final int ROWS = 1 << VARIABLES;

    /** A wrong h passes each with (2·6 + 1) / 2^20. */
    static final int REPETITIONS = 4;

    private static final int DEGREE = ChallengeField.DEGREE;

    /** Those of a polynomial's values at all the points. */
    private static final int FOLDED_ROWS = REPETITIONS * DEGREE;

    private final BitSharing sharing;
    private final IntFunction<Bits> random;
    private final BiFunction<Opening, Bits, long[]> opener;

    ProductCheck(BitSharing sharing, IntFunction<Bits> random, BiFunction<Opening, Bits, long[]> opener) {
        this.sharing = sharing;
        this.random = random;
        this.opener = opener;
    }

    /** @param rows {@link #ROWS} of one length */
    void verify(List<Triples> rows) {
        List<Bits> a = rows.stream().map(Triples::a).toList();
        List<Bits> b = rows.stream().map(Triples::b).toList();
        int words = a.get(0).words();
        try (WipeScope scratch = new WipeScope()) {
            // Step 1. Fix h by its values on {0, 1, ∞}^6. Those on {0, 1}^6 come from c, and so carry its errors.
            UnaryOperator<long[]> hash =
                    Ghash.compression(Packing.bytes(coin("hash").words(2)), words);
            Bits claimed = sharing.reshare(PointProducts.hashed(a, duals(b, scratch), hash), random);
            List<Bits> h = PointProducts.atAllPoints(
                    claimed.split(claimed.words() / Ghash.WORDS),
                    rows.stream().map(row -> row.c().map(hash)).toList());

            // Step 2. At random points T, it remains to show that h(T) = H(a(T)·b(T)). Fix H(r·b(T)), for a random r.
            List<Point> points = Point.random(coin("points"));
            List<Bits> bAtPoints = Stream.generate(() -> scratch.add(b.get(0).zeros()))
                    .limit(FOLDED_ROWS)
                    .toList();
            addValues(bAtPoints, points, Point::linearWeights, b);
            List<Bits> r = Stream.generate(() -> scratch.add(random.apply(words)))
                    .limit(FOLDED_ROWS)
                    .toList();
            List<Bits> dualOfR = duals(r, scratch);
            Bits difference = sharing.reshare(
                    hashedProducts(
                            words,
                            hash,
                            (sum, i, j) -> BitSharing.addPartOfProduct(sum, bAtPoints.get(i), dualOfR.get(j))),
                    random);

            // Step 3. For a random s, open d = s·a(T) + r. Then H(d·b(T)) takes no multiplication, and must be s·h(T) +
            // H(r·b(T)).
            Prg factors = coin("factors");
            List<Point> scaled = points.stream()
                    .map(point -> new Point(point.coordinates, ChallengeField.random(factors)))
                    .toList();
            addValues(r, scaled, Point::linearWeights, a);
            long[][] d = WordArrays.split(opener.apply(Opening.MASKED, Bits.concat(r)), FOLDED_ROWS);
            for (int plane = 0; plane < sharing.planes(); plane++) {
                int own = plane;
                WordArrays.xorInto(
                        difference.planes()[plane],
                        hashedProducts(
                                words,
                                hash,
                                (sum, i, j) -> WordArrays.xorAndInto(
                                        sum, bAtPoints.get(i).planes()[own], d[j])));
            }
            List<Bits> differences = difference.split(FOLDED_ROWS);
            addValues(differences, scaled, Point::quadraticWeights, h);
            if (Arrays.stream(opener.apply(Opening.CHECK, Bits.concat(differences)))
                    .anyMatch(word -> word != 0)) {
                throw new CheatingException("a product of shared bits is wrong");
            }
        }
    }

    /** As {@link Engine#coin}. */
    private Prg coin(String purpose) {
        return new Prg(LabelledHash.of("check of gates")
                .with(purpose)
                .with(Packing.bytes(opener.apply(Opening.COIN, random.apply(Engine.COIN_WORDS)))));
    }

    private static void addValues(
            List<Bits> sums, List<Point> points, Function<Point, int[]> weights, List<Bits> rows) {
        ChallengeField.addCombinations(sums, points.stream().map(weights).toList(), rows);
    }

    /** H of each row of each repetition's product. */
    private static long[] hashedProducts(int words, UnaryOperator<long[]> hash, ChallengeField.RowProduct rows) {
        long[][] product = WordArrays.zeros(2 * DEGREE - 1, words);
        long[][] hashes = new long[FOLDED_ROWS][];
        for (int repetition = 0; repetition < REPETITIONS; repetition++) {
            int first = repetition * DEGREE;
            ChallengeField.multiply(product, (sum, i, j) -> rows.addInto(sum, first + i, first + j));
            IntStream.range(0, DEGREE).forEach(row -> hashes[first + row] = hash.apply(product[row]));
        }
        Bits.ofPlanes(product).wipe();
        return WordArrays.join(hashes);
    }

    private List<Bits> duals(List<Bits> rows, WipeScope scratch) {
        return rows.stream().map(sharing::dual).map(scratch::add).toList();
    }

    /** The weights give a polynomial's value at the point, times the factor. */
    private record Point(List<Integer> coordinates, int factor) {
        static List<Point> random(Prg coin) {
            Supplier<Point> point = () -> new Point(
                    Stream.generate(() -> ChallengeField.random(coin))
                            .limit(VARIABLES)
                            .toList(),
                    1);
            return Stream.generate(point).limit(REPETITIONS).toList();
        }

        /** Of its values on {0, 1}^6. */
        int[] linearWeights() {
            return weights(t -> new int[] {t ^ 1, t});
        }

        /** Of its values on {0, 1, ∞}^6. */
        int[] quadraticWeights() {
            return weights(t -> new int[] {t ^ 1, t, ChallengeField.multiply(t, t ^ 1)});
        }

        private int[] weights(IntFunction<int[]> basis) {
            return ChallengeField.tensor(Stream.concat(
                            Stream.of(new int[] {factor}), coordinates.stream().map(basis::apply))
                    .toList());
        }
    }
}
