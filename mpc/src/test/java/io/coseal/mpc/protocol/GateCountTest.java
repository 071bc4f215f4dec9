package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.ComparisonMask;
import io.coseal.mpc.circuit.MaskSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.testing.ClearEngine;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The totals in docs/performance.md. */
class GateCountTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_65;

    @Test
    void aStrictAttemptTakesTheDocumentedGates() {
        ClearEngine engine = asAmongThree();
        StrictAttempts attempts = new StrictAttempts(KeyGeneration.run(engine, PARAMS));
        long before = engine.andGates();
        StrictBatch batch = StrictBatch.make(engine, PARAMS, 0, 1, 4, 0).get(0);
        long prepared = engine.andGates();
        attempts.run(
                new SharedGates(engine),
                StageEvaluator.on(new SharedGates(engine), new BatchShape(PARAMS, 4)),
                batch,
                engine.randomBits(8),
                new byte[64],
                0);
        assertThat((prepared - before) / 4).isEqualTo(896_864);
        assertThat((engine.andGates() - prepared) / 4).isEqualTo(1_888_320);
    }

    @Test
    void aFastAttemptTakesTheDocumentedGates() {
        ClearEngine engine = asAmongThree();
        FullPublicKey key = KeyGeneration.run(engine, PARAMS).publicKey();
        long before = engine.andGates();
        Presignatures.make(engine, key, 0, 1, 4);
        long online = ComparisonMask.GATES * SharedKey.shortLength(PARAMS);

        assertThat(online).isEqualTo(30_976);
        assertThat((engine.andGates() - before) / 4 - online).isEqualTo(400_160);
    }

    private static ClearEngine asAmongThree() {
        return new ClearEngine(5, 3) {
            @Override
            public Optional<Mask> randomIntegers(int words, int width) {
                return Optional.of(MaskSampling.randomIntegers(new SharedGates(this), words, width));
            }
        };
    }
}
