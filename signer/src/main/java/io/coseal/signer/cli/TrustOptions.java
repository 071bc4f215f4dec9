package io.coseal.signer.cli;

import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that choose a trust model. */
final class TrustOptions {
    @Option(
            names = "--trust",
            paramLabel = "MODEL",
            description = {
                "majority (default): any 2t+1 nodes sign; safe while at most t are compromised.",
                "threshold: any T nodes and the provider sign; safe while fewer than T are compromised and the provider is honest. If T is all of the nodes, any one can destroy the key.",
                "Backups count as nodes, and the administrators' quorum can take the key."
            })
    private Optional<KeySpec.Trust> trust = Optional.empty();

    @Option(names = "--tolerate", paramLabel = "t", description = "For majority: 1 to 3. Default: 1.")
    private Optional<Integer> tolerance = Optional.empty();

    @Option(names = "--threshold", paramLabel = "T", description = "For threshold: 2 to 7. Default: 2.")
    private Optional<Integer> threshold = Optional.empty();

    /** What is not given stays as it is in the usual spec. */
    KeySpec appliedTo(KeySpec usual) {
        KeySpec.Trust chosen = trust.orElse(threshold.isPresent() ? KeySpec.Trust.THRESHOLD : usual.trust());
        if (chosen == KeySpec.Trust.MAJORITY ? threshold.isPresent() : tolerance.isPresent()) {
            throw Problem.INVALID.because(
                    "--tolerate goes with --trust majority, and --threshold with --trust threshold");
        }
        return new KeySpec(
                usual.algorithm(),
                usual.mode(),
                usual.purpose(),
                chosen,
                threshold
                        .map(signers -> signers - 1)
                        .or(() -> tolerance)
                        .orElse(chosen == usual.trust() ? usual.tolerance() : 1));
    }
}
