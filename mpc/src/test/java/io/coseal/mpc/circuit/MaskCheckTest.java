package io.coseal.mpc.circuit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MaskCheckTest {
    private static final int ROW = 32 * 64;

    @Test
    void honestMasksComeOutReducedAndTheSameInBothDomains() {
        Gates gates = new Gates(new ClearEngine(1, 5));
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
        assertThatThrownBy(() -> MaskCheck.verified(new Gates(engine), wrong, 3))
                .isInstanceOf(CheatingException.class);
    }
}
