package io.coseal.signer.cli;

import io.coseal.wire.Algorithm;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say what kind of key to make. */
final class KeyOptions {
    @Option(
            names = "--alg",
            paramLabel = "NAME",
            description = "ML-DSA-44, ML-DSA-65 or ML-DSA-87. Default: ML-DSA-65, or an imported key's own.")
    private Optional<Algorithm> algorithm = Optional.empty();

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description =
                    "fast, or strict for FIPS 204's own algorithm at some five times the cost. Default: ${DEFAULT-VALUE}.")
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
        return spec(algorithm.orElse(Algorithm.ML_DSA_65), purpose);
    }

    KeySpec spec(Algorithm actual, KeySpec.Purpose purpose) {
        if (algorithm.orElse(actual) != actual) {
            throw Problem.INVALID.because("the key is " + actual + ", but --alg says " + algorithm.orElseThrow());
        }
        return new KeySpec(actual, mode, purpose, trust, tolerance);
    }
}
