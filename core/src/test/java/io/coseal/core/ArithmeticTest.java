package io.coseal.core;

import static io.coseal.core.Field.Q;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArithmeticTest {
    private final Random random = new Random(204);

    @Test
    void fieldOperationsAgreeWithPlainRemainders() {
        int[] values = IntStream.concat(IntStream.of(0, 1, 2, Q / 2, Q / 2 + 1, Q - 2, Q - 1), random.ints(150, 0, Q))
                .toArray();
        for (int a : values) {
            for (int b : values) {
                assertThat(Field.add(a, b)).isEqualTo((a + b) % Q);
                assertThat(Field.subtract(a, b)).isEqualTo(Math.floorMod(a - b, Q));
                assertThat(Field.multiply(a, b)).isEqualTo((long) a * b % Q);
            }
            assertThat(Field.multiply(a, Field.inverse(a))).isEqualTo(a == 0 ? 0 : 1);
            assertThat(Field.centered(a)).isEqualTo(a > Q / 2 ? a - Q : a);
        }
    }

    @Test
    void reductionHoldsUpToTheLargestLong() {
        long top = Long.MAX_VALUE / Q * Q;
        LongStream.concat(LongStream.of(0, Q, top - 1, top, Long.MAX_VALUE), random.longs(10_000, 0, Long.MAX_VALUE))
                .forEach(x -> assertThat(Field.reduce(x)).isEqualTo(x % Q));
    }

    @ParameterizedTest
    @EnumSource(names = {"ML_DSA_44", "ML_DSA_65"})
    void decomposeFollowsAlgorithm36OnEveryInput(ParameterSet params) {
        int alpha = 2 * params.gamma2();
        assertThat(IntStream.range(0, Q).filter(r -> {
                    int r0 = r % alpha > alpha / 2 ? r % alpha - alpha : r % alpha;
                    boolean wraps = r - r0 == Q - 1;
                    return Rounding.highBits(params, r) != (wraps ? 0 : (r - r0) / alpha)
                            || Field.centered(Rounding.lowBits(params, r)) != (wraps ? r0 - 1 : r0);
                }))
                .isEmpty();
    }

    @Test
    void packingRoundTripsAtEveryWidthAndLength() {
        for (int width = 1; width <= Field.BITS; width++) {
            for (int count = 0; count < 20; count++) {
                int[] values = random.ints(count, 0, 1 << width).toArray();
                assertThat(BitPacking.unpack(BitPacking.pack(values, width), count, width))
                        .isEqualTo(values);
            }
        }
    }

    @Test
    void theReductionIn32BitsIsRightAroundEveryMultipleOfQAndOfItsEstimate() {
        IntStream ends = IntStream.rangeClosed(1, 256)
                .flatMap(k -> IntStream.of(k * Q - 1, k * Q, (k << 23) - 1, (k - 1) << 23));
        assertThat(IntStream.concat(ends, new Random(3).ints(10_000, 0, Integer.MAX_VALUE)))
                .allMatch(x -> Field.reduceInt(x) == x % Q);
    }
}
