package io.coseal.signer.cli;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.roster.Identity;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say in whose name outside CA software asks, and under which PIN. */
final class RequesterOptions {
    private static final int SHORTEST_PIN = 16;

    @Option(names = "--identity", paramLabel = "FILE", description = "A requester's. Default: from 'cluster init'.")
    private Optional<Path> identity = Optional.empty();

    @Option(names = "--pin-file", paramLabel = "FILE", description = "Your own PIN: 16 characters or more.")
    private Optional<Path> pinFile = Optional.empty();

    Identity requester(HomeFolder home) {
        Identity requester = Identity.read(identity.orElse(home.requesterFile()));
        if (!home.roster().requesters().contains(requester.publicPart())) {
            throw Problem.REFUSED.because(requester.name()
                    + " is not a requester in the roster. Other CA software must not hold an administrator's key.");
        }
        return requester;
    }

    /** EJBCA logs a token's properties, so the PIN has to stand up to guessing offline. */
    Passphrase pin() {
        return pinFile.map(Passphrase::read)
                .orElseGet(() -> Passphrase.random(16))
                .requireLength("a PIN", SHORTEST_PIN);
    }

    /** @param pinTo gets a PIN that was made here */
    void report(Console console, Path written, Identity requester, Passphrase pin, PrintWriter pinTo) {
        console.progress("Wrote " + written + " for requester " + requester.name()
                + (pinFile.isEmpty() ? ". Its PIN is shown only now:" : "."));
        if (pinFile.isEmpty()) {
            pinTo.println(pin.chars());
        }
    }
}
