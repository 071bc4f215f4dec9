package io.coseal.mpc.circuit;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.Uniformity;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "exact distributions": what is kept of a mask is its own low bits, and what is opened does not depend on its summands. */
class MaskSamplingTest {
    private static final int BLOCK = 1 << 20;

    /** For r at and around both ends of the range and of the whole blocks, and at random. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 10})
    void theHighBitsDependOnTheMaskAlone(int summands) {
        int m = MaskSampling.margin(summands);
        Random random = new Random(summands);
        int[] r = IntStream.concat(
                        IntStream.of(0, m, m + 7 * BLOCK)
                                .flatMap(end ->
                                        IntStream.range(0, 1 << 14).map(i -> Math.floorMod(end + i % 16 - 8, Field.Q))),
                        random.ints(1 << 17, 0, Field.Q))
                .toArray();

        // Low bits that are all ones make the estimate as far off as it can be.
        assertShifted(
                r, summands, () -> Math.min(Field.Q - 1, random.nextInt(Field.Q) | (1 << random.nextInt(24)) - 1));
        assertShifted(r, summands, () -> 0);
    }

    @ParameterizedTest
    @Tag("slow")
    @ValueSource(ints = {2, 3, 10})
    void soItIsForEveryMask(int summands) {
        int[] every = IntStream.range(0, 1 << Field.BITS).map(r -> r % Field.Q).toArray();
        for (int others : new int[] {Field.Q - 1, Field.Q / 2, (1 << 17) - 1}) {
            assertShifted(every, summands, () -> others);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 18, 20})
    void integersAreUniformAndTheSameInBothDomains(int width) {
        SharedGates gates = new SharedGates(new ClearEngine(width, 2));
        Mask integers = MaskSampling.randomIntegers(gates, 200, width);

        assertThat(gates.engine().unload(integers.value()))
                .hasSize(200 * Long.SIZE)
                .isEqualTo(gates.open(Opening.MASKED, integers.summands().get(0)))
                .matches(values -> Uniformity.holds(values, 0, (1 << width) - 1, Math.min(16, 1 << width)));
    }

    @Test
    void aDrawWithTooFewCandidatesIsThrownAway() {
        AtomicInteger draws = new AtomicInteger();
        SharedGates gates = new SharedGates(new ClearEngine(1, 2) {
            @Override
            protected int[] summand(int count) {
                return draws.getAndIncrement() < 2 ? new int[count] : super.summand(count);
            }
        });

        assertThat(MaskSampling.randomIntegers(gates, 1, 20).value().count()).isEqualTo(Long.SIZE);
        assertThat(draws).hasValue(4);
    }

    private static void assertShifted(int[] r, int summands, IntSupplier others) {
        SharedGates gates = new SharedGates(new ClearEngine(0, 1));
        int[] last = r.clone();
        List<SharedInts> parts = new ArrayList<>();
        for (int i = 1; i < summands; i++) {
            int[] part = IntStream.generate(others).limit(r.length).toArray();
            Residues.addInto(last, Field.Q - 1, part);
            parts.add(gates.constant(part, Field.BITS));
        }
        parts.add(gates.constant(last, Field.BITS));
        int[] shifted = gates.open(Opening.MASKED, MaskSampling.shifted(gates, parts));

        int m = MaskSampling.margin(summands);
        assertThat(IntStream.range(0, r.length)
                        .filter(i ->
                                r[i] >= m && r[i] < m + 7 * BLOCK ? shifted[i] != r[i] - m : shifted[i] / BLOCK != 7)
                        .limit(5))
                .isEmpty();
    }
}
