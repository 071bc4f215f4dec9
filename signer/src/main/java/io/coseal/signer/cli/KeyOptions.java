package io.coseal.signer.cli;

import io.coseal.wire.Algorithm;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import java.util.Optional;
import picocli.CommandLine.Mixin;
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
                    "fast, or strict for FIPS 204's own algorithm at some four times the cost. Default: ${DEFAULT-VALUE}.")
    private KeySpec.SigningMode mode = KeySpec.SigningMode.FAST;

    @Mixin
    private TrustOptions trust;

    KeySpec spec(KeySpec.Purpose purpose) {
        return spec(algorithm.orElse(Algorithm.ML_DSA_65), purpose);
    }

    KeySpec spec(Algorithm actual, KeySpec.Purpose purpose) {
        if (algorithm.orElse(actual) != actual) {
            throw Problem.INVALID.because("the key is " + actual + ", but --alg says " + algorithm.orElseThrow());
        }
        return trust.appliedTo(new KeySpec(actual, mode, purpose, KeySpec.Trust.MAJORITY, 1));
    }
}
