package io.coseal.mpc.circuit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.RecordingEngine;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaskCheckTest {
    private static final int ROW = 32 * 64;

    @Test
    void honestMasksComeOutReducedAndTheSameInBothDomains() {
        SharedGates gates = new SharedGates(new ClearEngine(1, 5));
        Mask mask = MaskCheck.verified(gates, gates.engine()::mask, 3);
        assertThat(gates.open(Opening.CHECK, mask.summands().get(0)))
                .hasSize(3 * 64 * MaskCheck.KEPT_WORDS)
                .isEqualTo(gates.engine().unload(mask.value()));
    }

    @Test
    void oneWrongMaskIsCaught() {
        assertCaught(i -> i == 100 ? 1 : 0);
    }

    @Test
    void errorsThatCancelWithinAColumnAreCaught() {
        assertCaught(i -> i == 100 ? 1 : i == ROW + 100 ? Field.Q - 1 : 0);
    }

    /** No rotation tells these apart. */
    @Test
    void wholeRowsWhoseErrorsCancelAreCaught() {
        assertCaught(i -> i / ROW == 0 ? 1 : i / ROW == 1 ? Field.Q - 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8})
    void aWrongMaskInAnyKeptOrSacrificedRowIsCaught(int row) {
        assertCaught(i -> i == row * ROW + 2038 ? 1 : 0);
    }

    @Test
    void neitherTheOpenedWordNorTheUncheckedEndOfARowIsKept() {
        RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));

        Mask kept = verified(engine, i -> i);

        assertThat(engine.only(Opening.SACRIFICE).get(2).residues())
                .isEqualTo(IntStream.range(0, 2 * ROW).filter(i -> i % ROW < 64).toArray());
        assertThat(engine.unload(kept.value()))
                .isEqualTo(IntStream.range(0, 2 * ROW)
                        .filter(i -> i % ROW >= 64 && i % ROW < ROW - 64)
                        .toArray());
    }

    @Test
    void eachOfSixSumsIsOpenedUnderARowOfItsOwn() {
        RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));

        verified(engine, i -> i < 2 * ROW ? 0 : i);

        assertThat(engine.only(Opening.SACRIFICE).get(0).residues())
                .isEqualTo(IntStream.range(2 * ROW, 8 * ROW).toArray());
    }

    /** Each of two rows starts with a 1, so the sums show where the seeded coin has turned them. */
    @Test
    void eachRowIsRotatedAnewInEachSumAndEachCheck() {
        RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));

        assertThat(IntStream.range(0, 2).flatMap(check -> {
                    engine.transcript().clear();
                    verified(engine, i -> i == 0 || i == ROW ? 1 : 0);
                    int[] sums = engine.only(Opening.SACRIFICE).get(0).residues();
                    return IntStream.range(0, sums.length)
                            .filter(i -> sums[i] == 1)
                            .map(i -> i % ROW);
                }))
                .hasSize(2 * 2 * 6)
                .doesNotHaveDuplicates();
    }

    @Test
    void aLoneSummandAboveQIsReduced() {
        Engine engine = new ClearEngine(1, 1);

        Mask kept = verified(new RecordingEngine(engine), i -> Field.Q + 5);

        assertThat(new SharedGates(engine).open(Opening.CHECK, kept.summands().get(0)))
                .containsOnly(5);
    }

    /** Two rows of masks with these values at each place. */
    private static Mask verified(RecordingEngine engine, IntUnaryOperator value) {
        SharedGates gates = new SharedGates(engine);
        IntFunction<Mask> masks = words -> {
            assertThat(engine.transcript())
                    .as("the coin must come after the masks")
                    .isEmpty();
            int[] values = IntStream.range(0, 64 * words).map(value).toArray();
            return new Mask(
                    engine.constant(Arrays.stream(values).map(Field::reduce).toArray()),
                    List.of(gates.constant(values, Field.BITS)));
        };
        return MaskCheck.verified(gates, masks, 2);
    }

    private static void assertCaught(IntUnaryOperator error) {
        Engine engine = new ClearEngine(2, 2);
        IntFunction<Mask> wrong = words -> {
            Mask mask = engine.mask(words);
            return new Mask(
                    mask.value()
                            .plus(engine.constant(
                                    IntStream.range(0, 64 * words).map(error).toArray())),
                    mask.summands());
        };
        assertThatThrownBy(() -> MaskCheck.verified(new SharedGates(engine), wrong, 3))
                .isInstanceOf(CheatingException.class);
    }
}
