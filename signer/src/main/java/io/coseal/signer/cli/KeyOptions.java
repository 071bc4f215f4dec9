package io.coseal.signer.cli;

import io.coseal.wire.Algorithm;
import io.coseal.wire.KeySpec;
import picocli.CommandLine.Option;

/** The options that say what kind of key to make. */
final class KeyOptions {
    @Option(names = "--alg", paramLabel = "NAME", description = "${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
    private Algorithm algorithm = Algorithm.ML_DSA_65;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "How the nodes sign: ${COMPLETION-CANDIDATES}. Default: ${DEFAULT-VALUE}.")
    private KeySpec.SigningMode mode = KeySpec.SigningMode.FAST;

    @Option(
            names = "--trust",
            paramLabel = "MODEL",
            description =
                    "majority: any 2t+1 nodes sign, and the key is safe while at most t are compromised, backups included. The administrators' quorum can take the key.")
    private KeySpec.Trust trust = KeySpec.Trust.MAJORITY;

    @Option(
            names = "--tolerate",
            paramLabel = "t",
            description = "How many nodes may be compromised: 1 to 3. Default: ${DEFAULT-VALUE}.")
    private int tolerance = 1;

    KeySpec spec(KeySpec.Purpose purpose) {
        return new KeySpec(algorithm, mode, purpose, trust, tolerance);
    }
}
