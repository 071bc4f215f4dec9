package io.coseal.mpc.circuit;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.RecordingEngine;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** A cheater that knew the parities in advance could fail a check in a pattern that they miss. */
class ZeroTestCoinTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;

    @Test
    void theNormCheckFoldsTheSameFailuresIntoNewParitiesEachTime() {
        assertNewParities(gates -> NormCheck.prepare(gates, 1, 64)
                .allBelow(gates.engine(), gates.engine().constant(Residues.filled(64, 9)), new int[] {5}));
    }

    @Test
    void soDoesTheRejectionCheck() {
        assertNewParities(gates -> RejectionCheck.prepare(
                        gates,
                        PARAMS,
                        1,
                        gates.constant(new int[1024], PARAMS.maskBits()),
                        gates.constant(new int[1024], Field.BITS + 1))
                .passes(gates.engine(), gates.engine().constant(new int[2048])));
    }

    private static void assertNewParities(Consumer<SharedGates> check) {
        LongFunction<Long> parities = seed -> {
            // The zero test's own masks are random bits. Without them, its three openings start with the parities.
            RecordingEngine engine = new RecordingEngine(new ClearEngine(seed, 1) {
                @Override
                public Bits randomBits(int words) {
                    return constant(new long[words]);
                }
            });
            check.accept(new SharedGates(engine));
            return engine.transcript().get(engine.transcript().size() - 3).words()[0];
        };

        assertThat(parities.apply(1)).isNotEqualTo(parities.apply(2));
    }
}
