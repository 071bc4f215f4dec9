package io.coseal.mpc.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.Conversions;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.majority.MajorityEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What every engine must do, at every size of signing set. */
class EngineContractTest {
    static Stream<Members> signingSets() {
        return Stream.of(Members.of(1, 2, 3), Members.of(2, 4, 7), Members.of(1, 3, 4, 6, 7), Members.upTo(7));
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void allPartiesOpenTheSameUniformValuesAndLinearMapsHold(Members members) {
        List<int[]> opened = Simulation.onEngines(members, engine -> {
            Shares x = engine.randomShares(6400);
            int[] values = engine.open(Opening.MASKED, x);
            Shares y = x.times(5).minus(engine.constant(Residues.filled(6400, 9)));
            assertThat(engine.open(Opening.MASKED, y))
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
    void andGatesAreRightAcrossBatchesOfTriples(Members members) {
        Simulation.onEngines(members, engine -> {
            Bits x = engine.randomBits(40_000);
            Bits y = engine.randomBits(40_000);
            long[] expected = Lanes.and(engine.open(Opening.MASKED, x), engine.open(Opening.MASKED, y));
            assertThat(engine.open(Opening.MASKED, new Gates(engine).and(x, y))).isEqualTo(expected);
            assertThat(Arrays.stream(expected).map(Long::bitCount).average().orElseThrow())
                    .isCloseTo(16, within(0.2));
            return null;
        });
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void conversionsKeepTheValue(Members members) {
        Simulation.onEngines(members, engine -> {
            Gates gates = new Gates(engine);
            Shares x = engine.randomShares(256);
            int[] values = engine.open(Opening.MASKED, x);
            Word bits = Conversions.toBits(gates, x, Field.BITS);
            assertThat(gates.open(Opening.MASKED, bits)).isEqualTo(values);
            assertThat(engine.open(Opening.MASKED, Conversions.toField(gates, bits)))
                    .isEqualTo(values);
            return null;
        });
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void aGroupWithTheSameTaskGetsNewRandomness(Members members) {
        assertThat(Simulation.onEngines(members, Engine::coin).get(0))
                .isNotEqualTo(Simulation.onEngines(members, Engine::coin).get(0));
    }

    @ParameterizedTest
    @MethodSource("signingSets")
    void aPartyWithAWrongShareIsCaughtByEveryOther(Members members) {
        for (int cheater : members) {
            for (boolean bits : new boolean[] {false, true}) {
                List<Simulation.Outcome<Object>> outcomes =
                        Simulation.withCheater(members, 0, Wiretap.Tamper.NONE, links -> {
                            Engine engine = MajorityEngine.start(links, members, Simulation.TASK);
                            int error = links.self() == cheater ? 1 : 0;
                            Bits b = engine.randomBits(1).xor(engine.constant(new long[] {error}));
                            Shares x = engine.randomShares(1).plus(engine.constant(new int[] {error}));
                            return bits ? engine.open(Opening.MASKED, b) : engine.open(Opening.MASKED, x);
                        });
                assertThat(outcomes).anyMatch(outcome -> outcome.failure() instanceof CheatingException);
                // Among three, a party may be sent only a part of the share that the error did not touch.
                assertThat(outcomes.stream().filter(o -> o.id() != cheater && o.failure() == null))
                        .hasSizeLessThanOrEqualTo(bits && members.size() == 3 ? 1 : 0);
            }
        }
    }
}
