package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeySpec;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyGenerationTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void rhoAndEverySecretComeFromTheEnginesRandomness(KeySpec.SigningMode mode) {
        assertThat(LongStream.of(1, 2)
                        .mapToObj(seed -> KeyCreation.generateIn(new ClearEngine(seed, 1), PARAMS, mode))
                        .flatMap(key -> Stream.of(
                                Arrays.copyOf(key.publicKey().encode(), FullPublicKey.RHO_BYTES),
                                Packing.bytes(key.s().planes()[0]),
                                Packing.bytes(key.k().planes()[0])))
                        .map(Bytes::of))
                .doesNotHaveDuplicates();
    }

    @Test
    void strictGenerationOpensOnlyRhoAndTAndTheDiscardFlags() {
        RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));

        SharedKey key = StrictKeyGeneration.run(engine, PARAMS);

        assertThat(engine.transcript())
                .filteredOn(opened -> opened.kind() != Opening.MASKED && opened.kind() != Opening.DISCARD_FLAGS)
                .satisfiesExactly(
                        rho -> assertThat(Packing.bytes(rho.words()))
                                .isEqualTo(Arrays.copyOf(key.publicKey().encode(), FullPublicKey.RHO_BYTES)),
                        t -> assertThat(t.residues())
                                .isEqualTo(key.publicKey().t().coefficients()));
    }

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void allPreprocessingComesFromTheWaryEngine(KeySpec.SigningMode mode) {
        ClearEngine checked = new ClearEngine(1, 1);
        ClearEngine dealt = new ClearEngine(2, 1) {
            @Override
            public Engine checkingPreprocessing() {
                return checked;
            }
        };

        KeyCreation.generateIn(dealt, PARAMS, mode);

        assertThat(dealt.andGates()).isZero();
        assertThat(checked.andGates()).isPositive();
    }
}
