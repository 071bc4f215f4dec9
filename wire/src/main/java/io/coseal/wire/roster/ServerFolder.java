package io.coseal.wire.roster;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Passphrase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** What a node's folder and a service's have in common. */
public interface ServerFolder {
    Path path();

    /** Relative to the folder. Empty if a passphrase is given at each start. */
    Optional<String> keyFile();

    void setKeyFile(Optional<String> keyFile);

    default Path rosterFile() {
        return path().resolve("roster.json");
    }

    default Path keyringFile() {
        return path().resolve("keyring.json");
    }

    default Optional<Passphrase> secretFromKeyFile() {
        return keyFile().map(file -> Passphrase.read(path().resolve(file).normalize()));
    }

    default Roster roster() {
        if (!Files.exists(rosterFile())) {
            throw Problem.NOT_FOUND.because(path() + " has no roster yet. Give it one with 'coseal roster install'.");
        }
        return Roster.read(rosterFile());
    }
}
