package io.coseal.mpc.circuit;

import static io.coseal.core.Field.Q;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.Rounding;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CircuitsTest {
    private static final int[] EDGES = {0, 1, 2, 8190, 8191, 8192, Q / 2, Q / 2 + 1, Q - 8192, Q - 8191, Q - 2, Q - 1};

    private final Random random = new Random(3);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 11, 36})
    void sumsModQAreRightOnEdgesAndRandomValues(int addends) {
        Gates gates = new Gates(new ClearEngine(1, 1));
        int count = 64 * 512;
        int[] expected = new int[count];
        List<Word> words = new ArrayList<>();
        for (int k = 0; k < addends; k++) {
            int[] values = new int[count];
            Arrays.setAll(values, i -> i < EDGES.length ? EDGES[i] : i % 4 == 0 ? random.nextInt(Q) : edge());
            Arrays.setAll(expected, i -> (expected[i] + values[i]) % Q);
            words.add(gates.constant(values, Field.BITS));
        }
        assertThat(gates.open(Opening.MASKED, Modular.sumModQ(gates, words, Field.BITS)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void decomposeMatchesTheStandardOnEveryInput(ParameterSet params) {
        Gates gates = new Gates(new ClearEngine(2, 1));
        int chunk = 1 << 16;
        for (int start = 0; start < Q; start += chunk) {
            int[] w = IntStream.range(start, start + chunk).map(x -> x % Q).toArray();
            Word w1 = Decompose.highBits(gates, params, gates.engine().constant(w));
            int[] expected =
                    Arrays.stream(w).map(x -> Rounding.highBits(params, x)).toArray();
            assertThat(w1.width()).isEqualTo(params.w1Bits());
            assertThat(Arrays.mismatch(gates.open(Opening.COMMITMENT, w1), expected))
                    .as("first wrong input from %d", start)
                    .isEqualTo(-1);
        }
    }

    @Test
    void conversionsAreRightWhenValuesAndMasksSitOnEdges() {
        Gates gates = new Gates(engineWithMasks(3, this::edge));
        int[] values = IntStream.generate(this::edge).limit(64 * 1024).toArray();
        Word bits = Conversions.toBits(gates, gates.engine().constant(values), Field.BITS);
        assertThat(gates.open(Opening.MASKED, bits)).isEqualTo(values);
        assertThat(gates.engine().open(Opening.MASKED, Conversions.toField(gates, bits)))
                .isEqualTo(values);
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void theNormCheckIsExactAtEveryBoundaryOfValueAndMask(ParameterSet params) {
        for (int bound : new int[] {params.zBound(), params.r0Bound(), params.eta() + 1, 1}) {
            int[] values = {0, 1, -1, bound - 1, 1 - bound, bound, -bound, bound + 1, -bound - 1, Q / 2, -Q / 2};
            IntSupplier nearWrap = () -> Math.floorMod(
                    edge() * random.nextInt(2) + bound * (random.nextInt(5) - 2) + random.nextInt(3) - 1, Q);
            ClearEngine engine = engineWithMasks(1, nearWrap);

            int vectors = 4000;
            int[] x = new int[64 * vectors];
            long[] expected = new long[vectors];
            for (int v = 0; v < vectors; v++) {
                int value = values[v % values.length];
                x[64 * v + random.nextInt(64)] = Field.fromSigned(value);
                expected[v] = Math.abs(value) < bound ? 1 : 0;
            }
            Bits verdicts = NormCheck.prepare(new Gates(engine), vectors, 64)
                    .allBelow(engine, engine.constant(x), new int[] {bound});
            assertThat(engine.open(Opening.VERDICT, verdicts)).isEqualTo(expected);
        }
    }

    @Test
    void theZeroTestFindsASetBitAnywhereAndAnEvenNumberOfThem() {
        Gates gates = new Gates(new ClearEngine(5, 1));
        int length = 3 * 64;
        BitSet bits = new BitSet();
        for (int v = 0; v < length; v++) {
            bits.set(v * length + v);
        }
        bits.set(length * length, length * length + 2);
        long[] vectors = Arrays.copyOf(bits.toLongArray(), 3 * (length + 2));

        Bits zero = ZeroTest.prepare(gates, length + 2)
                .allZero(gates, gates.engine().constant(vectors), new Generator(Binding.of("test")));

        long[] onlyTheLast = new long[length + 2];
        onlyTheLast[length + 1] = 1;
        assertThat(gates.engine().open(Opening.VERDICT, zero)).isEqualTo(onlyTheLast);
    }

    @Test
    void aNormCheckCannotBeUsedTwice() {
        ClearEngine engine = new ClearEngine(6, 1);
        NormCheck check = NormCheck.prepare(new Gates(engine), 1, 64);
        check.allBelow(engine, engine.randomShares(64), new int[] {5});
        assertThatThrownBy(() -> check.allBelow(engine, engine.randomShares(64), new int[] {5}))
                .hasMessageContaining("twice");
    }

    private int edge() {
        return EDGES[random.nextInt(EDGES.length)];
    }

    private static ClearEngine engineWithMasks(int summands, IntSupplier values) {
        return new ClearEngine(4, summands) {
            @Override
            protected int[] summand(int count) {
                return IntStream.generate(values).limit(count).toArray();
            }
        };
    }
}
