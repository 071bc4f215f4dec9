package io.coseal.mpc.circuit;

import static io.coseal.core.Field.Q;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.Rounding;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CircuitsTest {
    private static final int[] EDGES = {0, 1, 2, 8190, 8191, 8192, Q / 2, Q / 2 + 1, Q - 8192, Q - 8191, Q - 2, Q - 1};

    private final Random random = new Random(3);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 11, 36})
    void sumsModQAreRightOnEdgesAndRandomValues(int addends) {
        SharedGates gates = new SharedGates(new ClearEngine(1, 1));
        int count = 64 * 512;
        int[] expected = new int[count];
        List<SharedInts> words = new ArrayList<>();
        for (int k = 0; k < addends; k++) {
            int[] values = new int[count];
            Arrays.setAll(values, i -> i < EDGES.length ? EDGES[i] : i % 4 == 0 ? random.nextInt(Q) : edge());
            Arrays.setAll(expected, i -> (expected[i] + values[i]) % Q);
            words.add(gates.constant(values, Field.BITS));
        }
        assertThat(gates.open(Opening.MASKED, ModularReduction.sumModQ(gates, words, Field.BITS)))
                .isEqualTo(expected);
    }

    /** Summands that a cheater dealt may be q or more. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 7, 8, 10, 15, 16, 17, 64, 127})
    void aSignedSumIsSmallAndRightModQ(int addends) {
        SharedGates gates = new SharedGates(new ClearEngine(1, 1));
        int count = 64 * 256;
        int[] small = random.ints(count, 0, 16).toArray();
        long[] total = Arrays.stream(small)
                .mapToLong(value -> 44L * value + ModularReduction.OFFSET)
                .toArray();
        List<SharedInts> words = new ArrayList<>();
        for (int k = 0; k < addends; k++) {
            int[] values = new int[count];
            Arrays.setAll(
                    values,
                    i -> i < 2
                            ? i * ((1 << 23) - 1)
                            : i % 2 == 0 ? edge() : random.nextInt(1 << 23) | (1 << random.nextInt(23)) - 1);
            Arrays.setAll(total, i -> total[i] + values[i]);
            words.add(gates.constant(values, Field.BITS));
        }

        SharedInts sum = ModularReduction.signedSum(gates, words, gates.constant(small, 4), 44);

        assertThat(Arrays.stream(gates.open(Opening.MASKED, sum))
                        .map(signed -> Math.abs(signed << 8 >> 8))
                        .max()
                        .orElseThrow())
                .isLessThan(Q / 10 * 9);
        assertThat(gates.open(Opening.MASKED, ModularReduction.reduced(gates, sum, Field.BITS)))
                .isEqualTo(Arrays.stream(total)
                        .mapToInt(value -> (int) (value % Q))
                        .toArray());
    }

    @Test
    void candidatesAreKeptExactlyBelowEveryBound() {
        SharedGates gates = new SharedGates(new ClearEngine(1, 1));
        SharedInts candidates = gates.constant(IntStream.range(0, 64).toArray(), 6);

        assertThat(IntStream.range(1, 64))
                .allSatisfy(bound -> assertThat(SecretSampling.keptBelow(gates, candidates, bound))
                        .isEqualTo(IntStream.range(0, bound).toArray()));
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void decomposeMatchesTheStandardOnEveryInput(ParameterSet params) {
        SharedGates gates = new SharedGates(new ClearEngine(2, 1));
        int chunk = 1 << 16;
        for (int start = 0; start < Q; start += chunk) {
            int[] w = IntStream.range(start, start + chunk).map(x -> x % Q).toArray();
            int[] noise = random.ints(chunk, 0, 2 * params.eta() + 1).toArray();
            SharedInts w1 = Decompose.highBits(gates, params, scaledBits(gates, params, w, noise));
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
        SharedGates gates = new SharedGates(engineWithMasks(3, this::edge));
        int[] values = IntStream.generate(this::edge).limit(64 * 1024).toArray();
        SharedInts bits = ShareConversions.toBits(gates, gates.engine().constant(values), Field.BITS);
        assertThat(gates.open(Opening.MASKED, bits)).isEqualTo(values);
        assertThat(gates.engine().open(Opening.MASKED, ShareConversions.toField(gates, bits)))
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
            Bits verdicts = NormCheck.prepare(new SharedGates(engine), vectors, 64)
                    .allBelow(engine, engine.constant(x), new int[] {bound});
            assertThat(engine.open(Opening.VERDICT, verdicts)).isEqualTo(expected);
        }
    }

    @Test
    @Tag("slow")
    void theRejectionCheckIsExactAmongManySummands() {
        theRejectionCheckIsExactAtEveryBoundary(ParameterSet.ML_DSA_87, 35);
    }

    /** Each attempt has one coefficient at or near a bound, with c·s at or near its own, under masks on their edges. */
    @ParameterizedTest
    @CsvSource({"ML_DSA_44, 1", "ML_DSA_44, 3", "ML_DSA_65, 1", "ML_DSA_65, 3", "ML_DSA_65, 10", "ML_DSA_87, 3"})
    void theRejectionCheckIsExactAtEveryBoundary(ParameterSet params, int summands) {
        // The masks of 600 attempts with many summands come too near the heap's limit.
        int attempts = summands > 10 ? 200 : 600;
        int beta = params.beta();
        int zLength = params.l() * 256;
        int wLength = params.k() * 256;
        int[] y = random.ints(attempts * zLength, -params.gamma1() / 2, params.gamma1() / 2)
                .toArray();
        int[] w = IntStream.generate(() -> Math.floorMod(
                        random.nextInt(params.delta()) * 2 * params.gamma2()
                                + random.nextInt(params.gamma2())
                                - params.gamma2() / 2,
                        Q))
                .limit(attempts * (long) wLength)
                .toArray();
        int[] cs = random.ints(attempts * (zLength + wLength), -beta, beta + 1).toArray();
        long[] expected = new long[attempts];
        for (int i = 0; i < attempts; i++) {
            int place = i % 2 == 0 ? random.nextInt(zLength) : zLength + random.nextInt(wLength);
            int x = new int[] {-beta, beta, 0, random.nextInt(2 * beta) - beta}[random.nextInt(4)];
            int end = place < zLength ? params.gamma1() : params.gamma2();
            int target = (end - beta - (i % 10 < 8 ? random.nextInt(3) - 1 : random.nextInt(3000)))
                    * (random.nextBoolean() ? 1 : -1);
            int own = Math.max(1 - end, Math.min(end, place < zLength ? target - x : target + x));
            cs[i * (zLength + wLength) + place] = x;
            if (place < zLength) {
                y[i * zLength + place] = own;
                expected[i] = Math.abs(own + x) < params.zBound() ? 1 : 0;
            } else {
                int value = i % 50 == 1
                        ? Q - params.gamma2()
                        : Math.floorMod(own + random.nextInt(params.delta()) * 2 * params.gamma2(), Q);
                w[i * wLength + place - zLength] = value;
                expected[i] = Math.abs(Field.centered(Rounding.lowBits(params, value)) - x) < params.r0Bound() ? 1 : 0;
            }
        }

        ClearEngine engine = engineWithMasks(summands, () -> random.nextBoolean() ? edge() : random.nextInt(Q));
        SharedGates gates = new SharedGates(engine);
        SharedInts scaled = scaledBits(gates, params, w, new int[w.length]);
        RejectionCheck check = RejectionCheck.prepare(
                gates,
                params,
                attempts,
                gates.constant(
                        Arrays.stream(y).map(value -> params.gamma1() - value).toArray(), params.maskBits()),
                scaled);
        Shares products =
                engine.constant(Arrays.stream(cs).map(Field::fromSigned).toArray());
        assertThat(engine.open(Opening.VERDICT, check.passes(engine, products)))
                .isEqualTo(expected)
                .contains(0, 1);
        assertThatThrownBy(() -> check.passes(engine, products)).hasMessageContaining("twice");
    }

    @Test
    void theZeroTestFindsASetBitAnywhereAndAnEvenNumberOfThem() {
        SharedGates gates = new SharedGates(new ClearEngine(5, 1));
        int length = 3 * 64;
        BitSet bits = new BitSet();
        for (int v = 0; v < length; v++) {
            bits.set(v * length + v);
        }
        bits.set(length * length, length * length + 2);
        long[] vectors = Arrays.copyOf(bits.toLongArray(), 3 * (length + 2));

        Bits zero = ZeroTest.prepare(gates, length + 2)
                .allZero(gates, gates.engine().constant(vectors), new Prg(LabelledHash.of("test")));

        long[] onlyTheLast = new long[length + 2];
        onlyTheLast[length + 1] = 1;
        assertThat(gates.engine().open(Opening.VERDICT, zero)).isEqualTo(onlyTheLast);
    }

    @Test
    void aNormCheckCannotBeUsedTwice() {
        ClearEngine engine = new ClearEngine(6, 1);
        NormCheck check = NormCheck.prepare(new SharedGates(engine), 1, 64);
        check.allBelow(engine, engine.randomShares(64), new int[] {5});
        assertThatThrownBy(() -> check.allBelow(engine, engine.randomShares(64), new int[] {5}))
                .hasMessageContaining("twice");
    }

    @Test
    void aRejectionCheckThatWasJoinedToOthersCannotBeUsedAlone() {
        ParameterSet params = ParameterSet.ML_DSA_44;
        SharedGates gates = new SharedGates(new ClearEngine(6, 1));
        RejectionCheck check = RejectionCheck.prepare(
                gates,
                params,
                1,
                gates.constant(new int[1024], params.maskBits()),
                gates.constant(new int[1024], Field.BITS + 1));
        RejectionCheck.concat(List.of(check));

        assertThatThrownBy(() -> check.passes(gates.engine(), gates.engine().constant(new int[2048])))
                .hasMessageContaining("twice");
    }

    /** Of w, as the sum of a shared value and that noise. */
    private static SharedInts scaledBits(SharedGates gates, ParameterSet params, int[] w, int[] noise) {
        int[] rest = IntStream.range(0, w.length)
                .map(i -> Math.floorMod(w[i] - params.eta() + noise[i], Q))
                .toArray();
        return Decompose.scaledBits(gates, params, gates.engine().constant(rest), gates.constant(noise, 4));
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
