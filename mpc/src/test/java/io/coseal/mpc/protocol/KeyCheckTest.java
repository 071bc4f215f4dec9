package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Simulation;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each part of the key check alone, on shares and at the combiner. */
class KeyCheckTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final WholeKey KEY = WholeKey.fromSeed(PARAMS, new byte[32]);
    private static final int S2 = 1024;
    private static final int K = 2048;

    /** The first and last place of s1 and of s2, with a t that fits. */
    @ParameterizedTest
    @ValueSource(ints = {0, S2 - 1, S2, K - 1})
    void aSecretMayReachEtaAndNotPassIt(int place) {
        for (int value : new int[] {2, -2, 3, -3}) {
            int[] secrets = secrets();
            secrets[place] = Field.fromSigned(value);

            assertVerdict(secrets, imageOf(secrets), Math.abs(value) <= PARAMS.eta());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1023})
    void aTThatIsOffByOneFails(int place) {
        int[] t = imageOf(secrets());
        t[place] = Field.add(t[place], 1);

        assertVerdict(secrets(), t, false);
    }

    /** The ends of K, a shift above its four bits, and the ends of its hash. */
    @ParameterizedTest
    @CsvSource({"0, 1", "63, 1", "5, 4194304", "64, 1", "127, 1"})
    void aShiftOfKOrItsHashFails(int place, int shift) {
        int[] secrets = secrets();
        secrets[K + place] += shift;

        assertVerdict(secrets, imageOf(secrets), false);
    }

    private static void assertVerdict(int[] secrets, int[] t, boolean passes) {
        FullPublicKey key = new FullPublicKey(
                PARAMS, Arrays.copyOf(KEY.publicKey().encode(), FullPublicKey.RHO_BYTES), PolyVector.wrap(t));
        Engine engine = new ClearEngine(1, 1);
        List<Runnable> checks = List.of(
                () -> KeyCheck.run(engine, new SharedKey(key, engine.constant(secrets))),
                () -> WholeSecrets.assemble(NodeSet.of(1), List.of(new KeyShare(key, secrets.clone())))
                        .close());

        assertThat(checks.stream().map(check -> catchThrowable(check::run)))
                .allMatch(failure -> passes ? failure == null : failure instanceof CheatingException);
    }

    private static int[] secrets() {
        Committee three = Coalition.majority(3);
        return Simulation.assemble(three.members(), KeyCreation.deal(KEY, three));
    }

    private static int[] imageOf(int[] secrets) {
        return KEY.publicKey()
                .a()
                .times(PolyVector.wrap(Arrays.copyOf(secrets, S2)))
                .plus(PolyVector.wrap(Arrays.copyOfRange(secrets, S2, K)))
                .coefficients();
    }
}
