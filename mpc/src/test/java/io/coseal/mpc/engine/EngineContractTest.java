package io.coseal.mpc.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.coseal.core.Field;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every engine must do, at every size of signing set. */
class EngineContractTest {
    static Stream<Committee> signingSets() {
        return Stream.concat(
                Stream.of(
                                NodeSet.of(1, 2, 3),
                                NodeSet.of(2, 4, 7),
                                NodeSet.of(1, 3, 4, 6, 7),
                                NodeSet.upTo(7),
                                NodeSet.upTo(10).without(3))
                        .map(members ->
                                new Committee(members, TrustSchemes.of(TrustModel.MAJORITY), members.size() / 2)),
                Stream.of(NodeSet.of(3, 5), NodeSet.of(1, 2, 6), NodeSet.upTo(4), NodeSet.upTo(7))
                        .map(Simulation::allOf));
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void allPartiesOpenTheSameUniformValuesAndLinearMapsHold(Committee set) {
        List<int[]> opened = Simulation.onEngines(set, engine -> {
            Shares x = engine.randomShares(6400);
            int[] values = engine.open(Opening.MASKED, x);
            Shares y = x.times(5).minus(engine.constant(Residues.filled(6400, 9)));
            assertThat(engine.open(Opening.CHECK, y))
                    .isEqualTo(Arrays.stream(values)
                            .map(v -> Math.floorMod(5L * v - 9, Field.Q))
                            .toArray());
            return values;
        });
        assertThat(opened).allMatch(values -> Arrays.equals(values, opened.get(0)));
        assertThat(Uniformity.holds(opened.get(0), 0, Field.Q - 1, 64)).isTrue();
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void andGatesAreRightAcrossBatchesOfTriples(Committee set) {
        Simulation.onEngines(set, engine -> {
            int words = engine.hasMacs() ? 6000 : 40_000;
            Bits x = engine.randomBits(words);
            Bits y = engine.randomBits(words);
            long[] expected = WordArrays.and(engine.open(Opening.MASKED, x), engine.open(Opening.MASKED, y));
            assertThat(engine.open(Opening.CHECK, new SharedGates(engine).and(x, y)))
                    .isEqualTo(expected);
            assertThat(Arrays.stream(expected).map(Long::bitCount).average().orElseThrow())
                    .isCloseTo(16, within(0.3));
            return null;
        });
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void productsModQAreRight(Committee set) {
        Simulation.onEngines(set, engine -> {
            Shares x = engine.randomShares(5000);
            Shares y = engine.randomShares(5000);
            int[] expected = engine.open(Opening.MASKED, x.times(engine.open(Opening.MASKED, y)));
            assertThat(engine.open(Opening.CHECK, engine.products(5000).multiply(engine, x, y)))
                    .isEqualTo(expected);
            return null;
        });
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void conversionsKeepTheValue(Committee set) {
        Simulation.onEngines(set, engine -> {
            SharedGates gates = new SharedGates(engine);
            Shares x = engine.randomShares(4480);
            int[] values = engine.open(Opening.MASKED, x);
            SharedInts bits = ShareConversions.toBits(gates, x, Field.BITS);
            assertThat(gates.open(Opening.MASKED, bits)).isEqualTo(values);
            assertThat(engine.open(Opening.CHECK, ShareConversions.toField(gates, bits)))
                    .isEqualTo(values);
            return null;
        });
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void storedSharesGoInAndComeOutAsShamirSharesOfTheSameValues(Committee set) {
        int[] values = {0, 1, Field.Q - 1};
        List<int[]> stored = Shamir.deal(values, set.tolerance(), set.members());
        List<int[]> unloaded = Simulation.honest(set.members(), links -> {
            Engine engine = set.group(links, Simulation.TASK).only(links);
            Shares loaded = engine.load(stored.get(set.members().indexOf(links.self())));
            assertThat(engine.open(Opening.CHECK, loaded)).isEqualTo(values);
            return engine.unload(loaded);
        });
        assertThat(Shamir.interpolate(set.members(), unloaded, 0)).isEqualTo(values);
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void aGroupWithTheSameTaskGetsNewRandomness(Committee set) {
        assertThat(Simulation.onEngines(set, Engine::coin).get(0))
                .isNotEqualTo(Simulation.onEngines(set, Engine::coin).get(0));
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void aPartyWithAWrongShareIsCaughtByEveryOther(Committee set) {
        for (int cheater : set.members()) {
            for (boolean bits : new boolean[] {false, true}) {
                List<Simulation.Outcome<Object>> outcomes =
                        Simulation.withCheater(set.members(), 0, Wiretap.Tamper.NONE, links -> {
                            Engine engine = set.group(links, Simulation.TASK).only(links);
                            int error = links.self() == cheater ? 1 : 0;
                            Bits b = engine.randomBits(1);
                            Shares x = engine.randomShares(1);
                            b.planes()[0][0] ^= error;
                            x.planes()[0][0] = Field.add(x.planes()[0][0], error);
                            return bits ? engine.open(Opening.CHECK, b) : engine.open(Opening.CHECK, x);
                        });
                assertThat(outcomes).anyMatch(outcome -> outcome.failure() instanceof CheatingException);
                // In a majority of three, a party may be sent only a part of the share that the error did not touch.
                assertThat(outcomes.stream().filter(o -> o.id() != cheater && o.failure() == null))
                        .hasSizeLessThanOrEqualTo(bits && set.tolerance() == 1 && set.signers() == 3 ? 1 : 0);
            }
        }
    }
}
