package io.coseal.signer.cli;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.List;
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
                    "fast, or strict for FIPS 204's own algorithm at several times the cost. Default: ${DEFAULT-VALUE}.")
    private KeySpec.SigningMode mode = KeySpec.SigningMode.FAST;

    @Mixin
    private TrustModelOptions trust;

    @Option(names = "--accept-combiner-can-compute-key", description = "Needed with --trust combiner.")
    private boolean combinerAccepted;

    Algorithm algorithm() {
        return algorithm.orElse(Algorithm.ML_DSA_65);
    }

    KeySpec.SigningMode mode() {
        return mode;
    }

    TrustModelOptions trust() {
        return trust;
    }

    KeySpec spec(Algorithm actual, KeySpec.Purpose purpose, Roster roster) {
        if (algorithm.orElse(actual) != actual) {
            throw Problem.INVALID.because("the key is " + actual + ", but --alg says " + algorithm.orElseThrow());
        }
        KeySpec spec = trust.appliedTo(new KeySpec(actual, mode, purpose, TrustModel.MAJORITY, 1), roster.current());
        if (spec.trust().helperSeesKey() && !combinerAccepted) {
            throw Problem.REFUSED.because(
                    "the combiner can compute this key, so whoever breaks into its host has the key. If you trust that host like an HSM, add --accept-combiner-can-compute-key.");
        }
        return spec;
    }

    /** All of the roster's, or the first two where custodians hold the shares. */
    static List<Integer> usualNodes(KeySpec spec, Roster roster) {
        return roster.nodeIds().stream()
                .limit(spec.trust().isOffline() ? spec.signers() : KeySpec.MOST_NODES)
                .toList();
    }
}
