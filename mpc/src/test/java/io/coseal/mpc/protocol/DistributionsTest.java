package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Invariant "exact distributions", on the real engine. These tests open secrets, as the product never does. */
class DistributionsTest {
    private static final NodeSet THREE = NodeSet.upTo(3);

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void keysAreUniformOnMinusEtaToEta(ParameterSet params) {
        int[] s = Simulation.onEngines(THREE, engine -> {
                    List<Shares> keys = Stream.generate(
                                    () -> KeyGeneration.run(engine, params).s())
                            .limit(10)
                            .toList();
                    return centered(engine.open(Opening.CHECK, Shares.concat(keys)));
                })
                .get(0);
        assertUniformAndIndependent(s, params.eta());
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void theNonceAndTheNoiseOfPresignaturesAreUniform(ParameterSet params) {
        int attempts = 24;
        int inverseOfDelta = Field.inverse(params.delta());
        List<int[]> opened = Simulation.onEngines(THREE, engine -> {
                    FullPublicKey key = KeyGeneration.run(engine, params).publicKey();
                    Shares y = Presignatures.make(engine, key, 0, 1, attempts)
                            .get(0)
                            .y();
                    SharedGates gates = new SharedGates(engine);
                    SharedInts noise =
                            SecretSampling.upToTwiceEta(gates, params, attempts * params.k() * ParameterSet.N);
                    int[] scaled = gates.open(Opening.CHECK, Presignatures.scaledCommitment(gates, key, y, noise));
                    int[] w = Arrays.stream(scaled)
                            .map(signed -> Field.fromSigned(signed << 8 >> 8))
                            .map(s -> Field.multiply(Field.subtract((Field.Q - 1) / 2, s), inverseOfDelta))
                            .toArray();
                    Shares ay = Shares.concat(IntStream.range(0, attempts)
                            .mapToObj(i -> y.part(i, attempts).multipliedBy(key.a()))
                            .toList());
                    return Stream.of(y, engine.constant(w).minus(ay))
                            .map(shares -> centered(engine.open(Opening.CHECK, shares)))
                            .toList();
                })
                .get(0);
        int[] y = opened.get(0);
        assertThat(Uniformity.holds(y, 1 - params.gamma1(), params.gamma1(), 256))
                .isTrue();
        assertThat(Uniformity.holds(Arrays.stream(y).map(v -> v & 255).toArray(), 0, 255, 256))
                .isTrue();
        assertUniformAndIndependent(opened.get(1), params.eta());
    }

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void theNonceReachesGamma1ButNotItsNegative(ParameterSet params) {
        for (long bits : new long[] {0, -1}) {
            Engine engine = new ClearEngine(1, 1) {
                @Override
                public Bits randomBits(int words) {
                    return constant(WordArrays.filled(words, bits));
                }
            };
            assertThat(centered(engine.open(
                            Opening.CHECK,
                            SecretSampling.nonce(new SharedGates(engine), params, 64)
                                    .y())))
                    .containsOnly(bits == 0 ? params.gamma1() : 1 - params.gamma1());
        }
    }

    /** A sum of small parts would fail this: an insider's own part would show in its share. */
    @Test
    void whatOnePartyHoldsOfRandomBitsSaysNothingAboutThem() {
        Simulation.onEngines(THREE, engine -> {
            Bits bits = engine.randomBits(1000);
            long[][] view = {bits.planes()[0], bits.planes()[1], engine.open(Opening.CHECK, bits)};
            assertThat(Uniformity.holds(WordArrays.unslice(view), 0, 7, 8)).isTrue();
            return null;
        });
    }

    @Test
    void theTestOfUniformityRejectsASumOfSmallParts() {
        Random random = new Random(1);
        int[] sums = IntStream.generate(() -> random.nextInt(5) + random.nextInt(5) - 4)
                .limit(20_000)
                .toArray();
        assertThat(Uniformity.holds(sums, -4, 4, 9)).isFalse();
    }

    private static void assertUniformAndIndependent(int[] values, int eta) {
        int size = 2 * eta + 1;
        assertThat(Uniformity.holds(values, -eta, eta, size)).isTrue();
        int[] pairs = new int[values.length / 2];
        Arrays.setAll(pairs, i -> (values[2 * i] + eta) * size + values[2 * i + 1] + eta);
        assertThat(Uniformity.holds(pairs, 0, size * size - 1, size * size)).isTrue();
    }

    private static int[] centered(int[] values) {
        return Arrays.stream(values).map(Field::centered).toArray();
    }
}
