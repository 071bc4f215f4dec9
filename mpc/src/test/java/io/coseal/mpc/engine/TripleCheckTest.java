package io.coseal.mpc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.RecordingEngine;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On arrays that are short enough to count how often a cheat passes. All of it is seeded. */
class TripleCheckTest {
    private static final int PRIME = 131;
    private static final TripleCheck CHECK = new TripleCheck(PRIME);
    private static final IntPredicate NONE = place -> false;
    private static final IntPredicate ALL = place -> true;

    private final RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void aWrongTripleAtAnyPlaceOfAnyOneArrayIsCaught(int array) {
        assertThat(IntStream.range(0, PRIME))
                .noneMatch(wrong -> passes(IntStream.range(0, 5)
                        .<IntPredicate>mapToObj(i -> place -> i == array && place == wrong)
                        .toList()));
    }

    /** A coin that does not change gives all or nothing, and one rotation for both gives the first count twice. */
    @Test
    void eachSacrificeCutsTheChanceOfACheatByThePrime() {
        assertThat(passesIn20TimesThePrime(1)).isBetween(8L, 36L);
        assertThat(passesIn20TimesThePrime(2)).isLessThan(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 55, 63, 64, 65, 100_003, 131_071 - 64, 131_070})
    void rotationIsCyclicOverExactlyItsLength(int distance) {
        Rotation rotation = new Rotation(131_071);
        long[] plane = new Random(distance).longs(rotation.words()).toArray();
        BitSet before = BitSet.valueOf(plane);
        BitSet expected = new BitSet();
        for (int i = 0; i < rotation.length(); i++) {
            expected.set(i, before.get((i + distance) % rotation.length()));
        }

        assertThat(rotation.rotate(plane, distance)).isEqualTo(Arrays.copyOf(expected.toLongArray(), plane.length));
    }

    @Test
    void arraysThatAreWrongEverywhereAreCaught() {
        assertThat(passes(List.of(ALL, ALL, ALL))).isFalse();
    }

    /** Under a key that is known in advance, a cheater could choose errors that hash to zero. */
    @Test
    void theSameErrorsAreHashedUnderANewKeyEachTime() {
        assertThat(Stream.generate(() -> passes(List.of(NONE, ALL))).limit(2)).containsOnly(false);

        assertThat(engine.only(Opening.CHECK).get(0).words())
                .isNotEqualTo(engine.only(Opening.CHECK).get(1).words());
    }

    @Test
    void neitherTheOpenedWordNorTheUnmaskedEndIsKept() {
        Triples array = array(NONE);
        long[] a = array.a().planes()[0].clone();

        Triples kept = CHECK.verify(engine, array, List.of(array(NONE)));

        assertThat(engine.only(Opening.SACRIFICE).get(2).words()).startsWith(a[0]);
        assertThat(kept.a().planes()[0]).containsExactly(a[1]);
    }

    private long passesIn20TimesThePrime(int sacrifices) {
        return IntStream.range(0, 20 * PRIME)
                .filter(trial -> passes(Collections.nCopies(1 + sacrifices, place -> place == 100)))
                .count();
    }

    /** The first array is the one that is kept. */
    private boolean passes(List<IntPredicate> errors) {
        List<Triples> arrays = errors.stream().map(this::array).toList();
        try {
            CHECK.verify(engine, arrays.get(0), arrays.subList(1, arrays.size()));
            return true;
        } catch (CheatingException e) {
            return false;
        }
    }

    private Triples array(IntPredicate wrong) {
        Bits a = engine.randomBits(CHECK.words());
        Bits b = engine.randomBits(CHECK.words());
        Bits c = a.and(b.planes()[0]);
        IntStream.range(0, PRIME).filter(wrong).forEach(place -> c.planes()[0][place / 64] ^= 1L << place);
        return new Triples(a, b, c);
    }
}
