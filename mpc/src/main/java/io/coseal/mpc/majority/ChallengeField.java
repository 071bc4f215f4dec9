package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import java.util.Arrays;
import java.util.List;

/**
 * GF(2^20), in which {@link ProductCheck} draws its challenges. A public element is an int, and a vector of elements is one row of
 * words for each of their bits. The modulus is x^20 + x³ + 1.
 */
final class ChallengeField {
    static final int DEGREE = 20;

    private static final int MIDDLE_TERM = 3;

    private ChallengeField() {}

    static int random(Prg coin) {
        return (int) coin.words(1)[0] & (1 << DEGREE) - 1;
    }

    /** For public elements. */
    static int multiply(int a, int b) {
        long product = 0;
        for (int rest = b; rest != 0; rest &= rest - 1) {
            product ^= (long) a << Integer.numberOfTrailingZeros(rest);
        }
        for (long high = product >> DEGREE; high != 0; high = product >> DEGREE) {
            product ^= high << DEGREE ^ high << MIDDLE_TERM ^ high;
        }
        return (int) product;
    }

    /** Every product of one element from each list, with the first list's choice changing slowest. */
    static int[] tensor(List<int[]> factors) {
        int[] products = {1};
        for (int[] factor : factors) {
            int[] earlier = products;
            products = new int[earlier.length * factor.length];
            Arrays.setAll(products, i -> multiply(earlier[i / factor.length], factor[i % factor.length]));
        }
        return products;
    }

    /**
     * For each array of weights, adds up each weight times its row of bits.
     *
     * @param sums one after another, in twenty rows each
     */
    static void addCombinations(List<Bits> sums, List<int[]> weights, List<Bits> rows) {
        SubsetSums low = new SubsetSums(rows.get(0).words());
        SubsetSums high = new SubsetSums(rows.get(0).words());
        for (int first = 0; first < rows.size(); first += 2 * SubsetSums.ROWS) {
            int[] subsets = subsets(weights, first);
            for (int plane = 0; plane < rows.get(0).planes().length; plane++) {
                low.fill(rows, plane, first);
                high.fill(rows, plane, first + SubsetSums.ROWS);
                addSubsets(sums, plane, subsets, low.sums, high.sums);
            }
        }
        low.wipe();
        high.wipe();
    }

    /**
     * Multiplies two vectors, element by element.
     *
     * @param scratch 2·20 − 1 rows, of which the first twenty then hold the result
     * @param rows gives the product of any row of one with any row of the other
     */
    static void multiply(long[][] scratch, RowProduct rows) {
        for (int power = 0; power < scratch.length; power++) {
            Arrays.fill(scratch[power], 0);
            for (int i = Math.max(0, power - DEGREE + 1); i <= Math.min(power, DEGREE - 1); i++) {
                rows.addInto(scratch[power], i, power - i);
            }
        }
        for (int power = scratch.length - 1; power >= DEGREE; power--) {
            WordArrays.xorInto(scratch[power - DEGREE + MIDDLE_TERM], scratch[power]);
            WordArrays.xorInto(scratch[power - DEGREE], scratch[power]);
        }
    }

    interface RowProduct {
        void addInto(long[] sum, int leftRow, int rightRow);
    }

    /** For each row of the sums, which of eight rows from the first on go into it. */
    private static int[] subsets(List<int[]> weights, int first) {
        int[] subsets = new int[DEGREE * weights.size()];
        for (int i = 0; i < weights.size(); i++) {
            int[] own = weights.get(i);
            for (int row = first; row < Math.min(own.length, first + 2 * SubsetSums.ROWS); row++) {
                for (int bit = 0; bit < DEGREE; bit++) {
                    subsets[i * DEGREE + bit] |= (own[row] >> bit & 1) << (row - first);
                }
            }
        }
        return subsets;
    }

    private static void addSubsets(List<Bits> sums, int plane, int[] subsets, long[][] low, long[][] high) {
        for (int i = 0; i < subsets.length; i++) {
            WordArrays.xorInto(
                    sums.get(i).planes()[plane], low[subsets[i] % low.length], high[subsets[i] / low.length]);
        }
    }

    /** The sums of all subsets of four rows: the method of four Russians. Only public weights pick from them. */
    private static final class SubsetSums {
        static final int ROWS = 4;

        private final long[][] sums;

        SubsetSums(int words) {
            sums = WordArrays.zeros(1 << ROWS, words);
        }

        void fill(List<Bits> rows, int plane, int from) {
            int count = Math.max(0, Math.min(ROWS, rows.size() - from));
            for (int subset = 1; subset < 1 << count; subset++) {
                long[] row =
                        rows.get(from + Integer.numberOfTrailingZeros(subset)).planes()[plane];
                WordArrays.xor(sums[subset & subset - 1], row, sums[subset]);
            }
        }

        void wipe() {
            Bits.ofPlanes(sums).wipe();
        }
    }
}
