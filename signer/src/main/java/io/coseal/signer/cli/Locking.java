package io.coseal.signer.cli;

import io.coseal.wire.Locked;
import io.coseal.wire.Problem;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say what a server folder is to be locked under. */
final class Locking {
    private static final int SHORTEST_PASSPHRASE = 12;

    @Option(
            names = "--key-file",
            paramLabel = "FILE",
            description =
                    "Lock it under this file, which is made if it is missing and read at each start. Keep it off the folder's disk.")
    private Optional<Path> keyFile = Optional.empty();

    @Option(
            names = "--new-passphrase-file",
            paramLabel = "FILE",
            description = "Or under a passphrase, to be given at each start. Default: ask on the terminal.")
    private Optional<Path> passphraseFile = Optional.empty();

    Optional<String> keyFile() {
        return keyFile.map(file -> file.toAbsolutePath().normalize().toString());
    }

    char[] secret() {
        if (keyFile.isPresent() && passphraseFile.isPresent()) {
            throw Problem.INVALID.because("give a key file or a passphrase, not both");
        }
        return keyFile.map(Locked::keyFile)
                .map(Locking::requireLong)
                .orElseGet(() -> newPassphrase(
                        passphraseFile, "the folder needs a lock. Give --key-file or --new-passphrase-file."));
    }

    static char[] newPassphrase(Optional<Path> file, String ifNone) {
        char[] typed = Console.passphrase(file, "New passphrase", ifNone);
        if (file.isEmpty() && !Arrays.equals(typed, Console.passphrase(file, "The same again", ifNone))) {
            throw Problem.INVALID.because("the two passphrases differ");
        }
        return requireLong(typed);
    }

    private static char[] requireLong(char[] secret) {
        if (secret.length < SHORTEST_PASSPHRASE) {
            throw Problem.INVALID.because("a passphrase has at least " + SHORTEST_PASSPHRASE + " characters");
        }
        return secret;
    }
}
