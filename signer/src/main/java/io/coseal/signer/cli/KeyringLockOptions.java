package io.coseal.signer.cli;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Passphrase;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that say what a server folder is to be locked under. */
final class KeyringLockOptions {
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

    Passphrase secret() {
        if (keyFile.isPresent() && passphraseFile.isPresent()) {
            throw Problem.INVALID.because("give a key file or a passphrase, not both");
        }
        return keyFile.map(Passphrase::keyFile)
                .map(KeyringLockOptions::requireLong)
                .orElseGet(() -> newPassphrase(
                        passphraseFile, "the folder needs a lock. Give --key-file or --new-passphrase-file."));
    }

    static Passphrase newPassphrase(Optional<Path> file, String ifNone) {
        try (Passphrase typed = Console.passphrase(file, "New passphrase", ifNone)) {
            if (file.isEmpty()) {
                requireTypedAgain(typed, ifNone);
            }
            return requireLong(Passphrase.wrap(typed.chars().clone()));
        }
    }

    private static void requireTypedAgain(Passphrase typed, String ifNone) {
        try (Passphrase again = Console.passphrase(Optional.empty(), "The same again", ifNone)) {
            if (!Arrays.equals(typed.chars(), again.chars())) {
                throw Problem.INVALID.because("the two passphrases differ");
            }
        }
    }

    private static Passphrase requireLong(Passphrase secret) {
        return secret.requireLength("a passphrase", SHORTEST_PASSPHRASE);
    }
}
