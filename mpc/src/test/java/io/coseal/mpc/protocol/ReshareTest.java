package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.majority.MajorityEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Invariant "no lost key": a reshare keeps the key, and the key check passes nothing else. */
class ReshareTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final List<KeyShare> SHARES =
            Simulation.createKey(PARAMS, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
    private static final FullPublicKey KEY = SHARES.get(0).publicKey();
    private static final int S1_LENGTH = PARAMS.l() * 256;

    @Test
    void aCommitteeWithNoNodeInCommonGetsTheSameSecretsAtItsOwnDegree() {
        Committee next = new Committee(NodeSet.of(4, 5, 6, 7, 8, 9), TrustSchemes.of(TrustModel.MAJORITY), 2);
        List<Reshare.Result> results = Simulation.honest(NodeSet.upTo(9), links -> reshare(links, next));

        assertThat(results.subList(0, 3)).allMatch(result -> result.share().isEmpty());
        assertThat(results)
                .allMatch(r -> Arrays.equals(r.transcript(), results.get(0).transcript()));
        List<KeyShare> shares =
                results.stream().flatMap(result -> result.share().stream()).toList();
        int[] secrets = Simulation.assemble(THREE, SHARES);
        assertThat(Simulation.assemble(NodeSet.of(7, 8, 9), shares.subList(3, 6)))
                .isEqualTo(secrets);
        assertThat(Simulation.assemble(NodeSet.of(4, 5), shares.subList(0, 2))).isNotEqualTo(secrets);
    }

    /** Only the masked check covers K. The cheater shifts all parts of a deal alike, its own being absent. */
    @Test
    void aDealerThatShiftsKOnAGoodPolynomialIsCaught() {
        Committee next = new Committee(NodeSet.of(4, 5, 6), TrustSchemes.of(TrustModel.MAJORITY), 1);
        Wiretap.Tamper shift = (index, to, message) -> {
            if (message.topic() != Step.DEAL) {
                return message;
            }
            int[] part = Packing.residues(message.body());
            part[SharedKey.shortLength(PARAMS)] = Field.add(part[SharedKey.shortLength(PARAMS)], 1);
            return new Message(Step.DEAL, Packing.bytes(part));
        };
        List<Outcome<Reshare.Result>> outcomes =
                Simulation.withCheater(NodeSet.upTo(6), 2, shift, links -> reshare(links, next));
        assertThat(outcomes.subList(3, 6))
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessageContaining("through the old secret"));
    }

    @Test
    void theKeyCheckRefusesAShiftThatKeepsT() {
        int[] delta = new int[S1_LENGTH];
        delta[5] = 1;
        int[] shift = Arrays.copyOf(delta, SharedKey.length(PARAMS));
        int[] image = KEY.a().times(PolyVector.wrap(delta)).coefficients();
        for (int i = 0; i < image.length; i++) {
            shift[S1_LENGTH + i] = Field.subtract(0, image[i]);
        }
        assertKeyCheckFails(shift);
    }

    @Test
    void theKeyCheckRefusesAShortSecretOfAnotherKey() {
        int[] shift = new int[SharedKey.length(PARAMS)];
        shift[S1_LENGTH] = Field.centered(Simulation.assemble(THREE, SHARES)[S1_LENGTH]) > 0 ? Field.Q - 1 : 1;
        assertKeyCheckFails(shift);
    }

    @Test
    void aReshareOfWrongSharesFailsItsKeyCheck() {
        int[] shift = Residues.filled(SharedKey.length(PARAMS), 1);
        List<Outcome<Reshare.Result>> outcomes = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            Engine engine = MajorityEngine.start(links, THREE, Simulation.TASK);
            return new Reshare(links, THREE, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1), PARAMS)
                    .run(Simulation.TASK, Optional.of(new Reshare.Source(engine, shifted(engine, links, shift))));
        });
        assertThat(outcomes).allSatisfy(o -> assertThat(o.failure()).hasMessageContaining("short secret"));
    }

    private static void assertKeyCheckFails(int[] shift) {
        Simulation.honest(THREE, links -> {
            Engine engine = MajorityEngine.start(links, THREE, Simulation.TASK);
            KeyCheck.run(engine, shifted(engine, links, new int[shift.length]));
            assertThatThrownBy(() -> KeyCheck.run(engine, shifted(engine, links, shift)))
                    .isInstanceOf(CheatingException.class);
            return null;
        });
    }

    private static SharedKey shifted(Engine engine, Links links, int[] shift) {
        return new SharedKey(
                KEY, SHARES.get(links.self() - 1).loadInto(engine).secrets().plus(engine.constant(shift)));
    }

    private static Reshare.Result reshare(Links links, Committee next) {
        Optional<Reshare.Source> source = Optional.of(links)
                .filter(own -> THREE.contains(own.self()))
                .map(own -> MajorityEngine.start(own, THREE, Simulation.TASK))
                .map(engine ->
                        new Reshare.Source(engine, SHARES.get(links.self() - 1).loadInto(engine)));
        return new Reshare(links, THREE, next, PARAMS).run(Simulation.TASK, source);
    }
}
