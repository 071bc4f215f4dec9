package io.coseal.mpc.circuit;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.Rounding;
import io.coseal.core.Shake;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The circuits that only strict mode uses, in the clear, against Bouncy Castle and {@code core}. */
class StrictCircuitsTest {
    private final Random random = new Random(5);
    private final ClearEngine engine = new ClearEngine(5, 3);
    private final SharedGates gates = new SharedGates(engine);

    @ParameterizedTest
    @ValueSource(ints = {1, 34, 66, 128, 135, 136, 137, 832})
    void theSpongeIsShake256ForEachOfSeveralMessages(int length) {
        List<byte[]> messages = Stream.generate(() -> bytes(length)).limit(3).toList();
        ShakeCircuit sponge = new ShakeCircuit(
                gates, Bits.concat(messages.stream().map(this::shared).toList()), length);
        List<Bits> first = sponge.squeeze(5).split(3);
        List<Bits> second = sponge.squeeze(30).split(3);
        for (int i = 0; i < 3; i++) {
            assertThat(Packing.bytes(open(Bits.concat(List.of(first.get(i), second.get(i))))))
                    .isEqualTo(Shake.h(messages.get(i)).squeeze(35 * 8));
        }
    }

    @Test
    void aPermutationTakes38400Gates() {
        KeccakCircuit.permute(gates, engine.randomBits(KeccakCircuit.LANES));
        assertThat(engine.andGates()).isEqualTo(38_400);
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void sampleInBallMatchesTheStandard(ParameterSet params) {
        List<byte[]> hashes = Stream.generate(() -> bytes(params.commitmentHashBytes()))
                .limit(300)
                .toList();
        SampleInBall.Result result = SampleInBall.run(
                gates, params, Bits.concat(hashes.stream().map(this::shared).toList()));
        int[] expected = hashes.stream()
                .flatMapToInt(hash -> Arrays.stream(
                        Challenge.ofHash(params, hash).polynomial().coefficients()))
                .toArray();
        int[] nonzero = WordArrays.unslice(new long[][] {open(result.nonzero())});
        int[] negative = WordArrays.unslice(new long[][] {open(result.negative())});
        assertThat(IntStream.range(0, expected.length)
                        .map(i -> Field.fromSigned(nonzero[i] - 2 * negative[i]))
                        .toArray())
                .isEqualTo(expected);
        assertThat(open(result.ranOut())).containsOnly(0);
    }

    @Test
    void sampleInBallSaysWhenItRunsOutByEvenOneByte() {
        int tau = ParameterSet.ML_DSA_87.tau();
        Function<Integer, Bits> withUsableBytes = usable -> {
            byte[] stream = new byte[8 * SampleInBall.STREAM_WORDS];
            Arrays.fill(stream, 8, stream.length - usable, (byte) 255);
            return shared(stream);
        };
        assertThat(open(SampleInBall.fromStreams(
                                gates,
                                tau,
                                Bits.concat(Stream.of(tau, tau - 1, 128, 0)
                                        .map(withUsableBytes)
                                        .toList()))
                        .ranOut()))
                .containsExactly(0, 1, 0, 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 16, 44})
    void remaindersAreRightOnEdgesOfValuesAndMasks(int modulus) {
        int[] x = edgy();
        SharedGates forced = new SharedGates(withEdgyMasks());
        RemainderToBits prepared = RemainderToBits.prepare(forced, x.length, modulus);
        Bits operands = prepared.operands(forced, engine.unload(prepared.masked(engine.constant(x))));
        assertThat(forced.open(Opening.CHECK, RemainderToBits.of(forced, operands, modulus)))
                .isEqualTo(Arrays.stream(x).map(value -> value % modulus).toArray());
    }

    @Test
    void preparedConversionsKeepTheValue() {
        int[] x = edgy();
        SharedGates forced = new SharedGates(withEdgyMasks());
        assertThat(engine.unload(
                        PreparedBitsToField.prepare(forced, x.length).toField(forced, forced.constant(x, Field.BITS))))
                .isEqualTo(x);
        assertThat(engine.unload(
                        DaBits.prepare(gates, x.length * Field.BITS).toField(gates, gates.constant(x, Field.BITS))))
                .isEqualTo(x);
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void theWeightIsComparedExactly(ParameterSet params) {
        int length = params.k() * ParameterSet.N;
        List<Bits> vectors = IntStream.of(0, params.omega() - 1, params.omega(), params.omega() + 1, 256, length)
                .mapToObj(ones -> {
                    BitSet set = new BitSet();
                    random.ints(0, length).distinct().limit(ones).forEach(set::set);
                    return engine.constant(Arrays.copyOf(set.toLongArray(), length / 64));
                })
                .toList();
        assertThat(open(HammingWeight.atMost(gates, Bits.concat(vectors), 6, params.omega())))
                .containsExactly(1, 1, 1, 0, 0, 0);
    }

    /** What {@code StrictAttempts} rests on, for every value mod q. */
    @ParameterizedTest
    @EnumSource(names = {"ML_DSA_44", "ML_DSA_65", "ML_DSA_87"})
    void aBoundOnLowBitsIsAnIntervalOfTheScaledValue(ParameterSet params) {
        int[] scaled = engine.unload(Decompose.scaled(
                engine, params, engine.constant(IntStream.range(0, Field.Q).toArray())));
        assertThat(IntStream.range(0, Field.Q)
                        .filter(r -> {
                            boolean inside = scaled[r] >= params.delta() * (params.beta() + 1)
                                    && scaled[r] < params.delta() * (2 * params.gamma2() - params.beta());
                            return inside != Math.abs(Field.centered(Rounding.lowBits(params, r))) < params.r0Bound();
                        })
                        .limit(5)
                        .toArray())
                .isEmpty();
    }

    private Engine withEdgyMasks() {
        return new ClearEngine(6, 1) {
            @Override
            protected int[] summand(int count) {
                return Arrays.copyOf(edgy(), count);
            }
        };
    }

    private int[] edgy() {
        int[] edges = {0, 1, 2, 8191, 8192, Field.Q / 2, Field.Q / 2 + 1, Field.Q - 8192, Field.Q - 2, Field.Q - 1};
        return IntStream.range(0, 4096)
                .map(i -> random.nextInt(4) == 0 ? random.nextInt(Field.Q) : edges[random.nextInt(edges.length)])
                .toArray();
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private Bits shared(byte[] bytes) {
        return engine.constant(Packing.words(Arrays.copyOf(bytes, bytes.length + 7)));
    }

    private long[] open(Bits bits) {
        return engine.open(Opening.CHECK, bits);
    }
}
