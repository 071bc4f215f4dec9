package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.Uniformity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "active security": the check itself, at one party that holds the secrets. All of it is seeded. */
class ProductCheckTest {
    private static final int WORDS = 3;
    private static final int CLAIMED_POINTS = 729 - 64;

    private final Random random = new Random(1);
    private final List<String> steps = new ArrayList<>();
    private final List<long[]> masked = new ArrayList<>();

    @Test
    void rightProductsPass() {
        assertThat(Stream.generate(() -> passes(gates(), 0, -1)).limit(5)).containsOnly(true);
    }

    @Test
    void oneWrongBitInAnyRowIsCaught() {
        assertThat(IntStream.range(0, ProductCheck.ROWS))
                .noneMatch(row -> passes(flip(gates(), row, row % WORDS, 1L << row), 0, -1));
    }

    /** Each pair would vanish from a plain sum: along a row, within a word, and down a column. */
    @ParameterizedTest
    @CsvSource({"5, 1, 0", "5, 0, 1", "6, 0, 0"})
    void errorsThatWouldCancelAreCaught(int row, int word, int lane) {
        assertThat(passes(flip(flip(gates(), 5, 0, 1), row, word, 1L << lane), 0, -1))
                .isFalse();
    }

    @Test
    void gatesThatAreAllWrongAreCaught() {
        List<Triples> rows = gates();
        rows.forEach(row -> row.c().add(Bits.ofPlanes(WordArrays.filled(WORDS, -1))));

        assertThat(passes(rows, 0, -1)).isFalse();
    }

    @Test
    void aLieAboutThePolynomialIsCaught() {
        assertThat(random.ints(20, 0, CLAIMED_POINTS * Ghash.WORDS)).noneMatch(word -> passes(gates(), 1, word));
    }

    /** The first and the last word of each repetition. */
    @ParameterizedTest
    @ValueSource(ints = {0, 39, 40, 79, 80, 119, 120, 159})
    void aLieAboutTheMasksProductIsCaught(int word) {
        assertThat(passes(gates(), 2, word)).isFalse();
    }

    /** A cheater that saw a coin before its own message could make that message fit. */
    @Test
    void eachCoinComesAfterWhatItTests() {
        passes(gates(), 0, -1);

        assertThat(steps).containsExactly("COIN", "reshare", "COIN", "reshare", "COIN", "MASKED", "CHECK");
    }

    /** With any coin left out, some of these would repeat. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void whatAnErrorLeavesDependsOnEachCoinAndRepetition(int coin) {
        List<Triples> rows = flip(gates(), 7, 0, 1);
        List<Long> differences = new ArrayList<>();
        for (long value : new long[] {1, 2}) {
            AtomicInteger coins = new AtomicInteger();
            ProductCheck check =
                    new ProductCheck(new InTheClear(0, -1), words -> Bits.ofPlanes(new long[words]), (kind, bits) -> {
                        long[] words = bits.planes()[0];
                        if (kind == Opening.CHECK) {
                            Stream.of(WordArrays.split(words, ProductCheck.REPETITIONS))
                                    .forEach(part -> differences.add((long) Arrays.hashCode(part)));
                        }
                        return kind == Opening.COIN ? new long[] {coins.getAndIncrement() == coin ? value : 0} : words;
                    });
            assertThatThrownBy(() -> check.verify(rows)).isInstanceOf(CheatingException.class);
        }

        assertThat(differences).hasSize(2 * ProductCheck.REPETITIONS).doesNotHaveDuplicates();
    }

    /** With no mask, lane i of d is s times row i's weight at the point. The ratio of two lanes then depends on the point alone. */
    @Test
    void eachRepetitionHasAPointOfItsOwn() {
        Bits zero = Bits.ofPlanes(new long[1]);
        List<Triples> rows = IntStream.range(0, ProductCheck.ROWS)
                .mapToObj(row -> new Triples(Bits.ofPlanes(new long[] {1L << row}), zero, zero))
                .toList();
        new ProductCheck(new InTheClear(0, -1), words -> Bits.ofPlanes(new long[words]), this::open).verify(rows);

        assertThat(Stream.of(WordArrays.split(masked.get(0), ProductCheck.REPETITIONS))
                        .map(d -> WordArrays.unslice(WordArrays.split(d, ChallengeField.DEGREE)))
                        .map(lanes -> IntStream.range(0, 1 << ChallengeField.DEGREE)
                                .filter(ratio -> ChallengeField.multiply(ratio, lanes[0]) == lanes[1])
                                .findFirst()
                                .orElseThrow()))
                .doesNotHaveDuplicates();
    }

    @Test
    void theOperandsAreOpenedOnlyUnderAFreshMask() {
        Bits zeros = Bits.ofPlanes(new long[WORDS]);
        passes(Collections.nCopies(ProductCheck.ROWS, new Triples(zeros, zeros, zeros)), 0, -1);

        assertThat(Uniformity.repeats(Arrays.stream(masked.get(0)))).isZero();
        assertThat(Uniformity.ofWords(masked.get(0))).isTrue();
    }

    /** x has order 2^20 − 1, so the modulus is irreducible, and the bound's field is one. */
    @Test
    void theChallengesFormAField() {
        int order = 1;
        for (int power = 2; power != 1 && order < 1 << 20; power = ChallengeField.multiply(power, 2)) {
            order++;
        }

        assertThat(order).isEqualTo((1 << ChallengeField.DEGREE) - 1);
    }

    private List<Triples> gates() {
        return Stream.generate(() -> {
                    Bits a = randomBits(WORDS);
                    Bits b = randomBits(WORDS);
                    return new Triples(a, b, a.and(b.planes()[0]));
                })
                .limit(ProductCheck.ROWS)
                .toList();
    }

    private static List<Triples> flip(List<Triples> rows, int row, int word, long bits) {
        rows.get(row).c().planes()[0][word] ^= bits;
        return rows;
    }

    private Bits randomBits(int words) {
        return Bits.ofPlanes(random.longs(words).toArray());
    }

    private long[] open(Opening kind, Bits bits) {
        steps.add(kind.name());
        if (kind == Opening.MASKED) {
            masked.add(bits.planes()[0].clone());
        }
        return bits.planes()[0].clone();
    }

    /** @param falseSharing which sharing has a wrong word, from 1, or 0 for none */
    private boolean passes(List<Triples> rows, int falseSharing, int word) {
        try {
            new ProductCheck(new InTheClear(falseSharing, word), this::randomBits, this::open).verify(rows);
            return true;
        } catch (CheatingException e) {
            return false;
        }
    }

    private final class InTheClear implements BitSharing {
        private final int falseWord;
        private int untilFalse;

        InTheClear(int falseSharing, int falseWord) {
            this.falseWord = falseWord;
            untilFalse = falseSharing;
        }

        @Override
        public int planes() {
            return 1;
        }

        @Override
        public Bits dual(Bits y) {
            return y.copy();
        }

        @Override
        public Bits reshare(long[] part, IntFunction<Bits> random) {
            steps.add("reshare");
            if (--untilFalse == 0) {
                part[falseWord] ^= 1;
            }
            return Bits.ofPlanes(part);
        }

        @Override
        public void addConstant(long[][] share, long[] words) {
            throw new AssertionError("the check adds no constant");
        }

        @Override
        public Bits sumOf(Map<NodeSet, Consumer<long[]>> summands, int words) {
            throw new AssertionError("the check is given its randomness");
        }

        @Override
        public long[] open(Opening kind, long[][] share) {
            throw new AssertionError("the check is given its opener");
        }
    }
}
