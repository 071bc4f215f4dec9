package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.Matrix;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Opening;
import java.util.List;

/** Quorus, Protocol 5: key generation with no dealer, and with FIPS 204's own distribution of keys. */
public final class KeyGeneration {
    private KeyGeneration() {}

    public static SharedKey run(Engine trusting, ParameterSet params) {
        Engine engine = trusting.checkingPreprocessing();
        SharedGates gates = new SharedGates(engine);

        // Step 1. K is not used in this mode, but every key has one.
        byte[] rho = engine.coin();
        try (WipeScope scratch = new WipeScope()) {
            Shares s = scratch.add(SecretSampling.small(gates, params, SharedKey.shortLength(params)));
            Shares k = scratch.add(SecretSampling.unsigned(gates, SharedKey.K_VALUES, SharedKey.K_VALUE_BITS)
                    .value());
            return complete(engine, params, rho, s, k);
        }
    }

    /** Steps 2 to 4, which are lines 3 and 5 of FIPS 204's Algorithm 6. */
    static SharedKey complete(Engine engine, ParameterSet params, byte[] rho, Shares s, Shares k) {
        try (WipeScope scratch = new WipeScope()) {
            int[] t = engine.open(
                    Opening.PUBLIC_KEY, scratch.add(SharedKey.publicImage(params, Matrix.expand(params, rho), s)));
            return new SharedKey(
                    new FullPublicKey(params, rho, PolyVector.wrap(t)),
                    Shares.concat(List.of(s, k, scratch.add(SeedTag.of(new SharedGates(engine), k)))));
        }
    }
}
