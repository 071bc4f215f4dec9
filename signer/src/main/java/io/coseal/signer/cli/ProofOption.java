package io.coseal.signer.cli;

import io.coseal.wire.policy.Proof;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The option of commands that give a CA its first policy. */
final class ProofOption {
    @Option(
            names = "--proof",
            paramLabel = "WHOSE",
            description =
                    "service (the default), or caller: the nodes then sign a certificate only on its caller's own signature.")
    private Optional<Proof> proof = Optional.empty();

    Optional<Proof> proof() {
        return proof;
    }
}
