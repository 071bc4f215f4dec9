package io.coseal.wire.roster;

import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.PassphraseSealedSecret;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.statement.Membership;
import java.nio.file.Path;
import java.util.List;
import javax.crypto.SecretKey;

/**
 * A server's own secrets, which on disk are locked under a passphrase or a key file.
 *
 * @param storageKey seals its shares
 * @param seeds of its identities: the one in use, and the next if it is being replaced
 */
@FormatVersion(1)
public record Keyring(String name, Secret storageKey, List<Secret> seeds) implements AutoCloseable {
    private static final String PURPOSE = "keyring";
    private static final int KEY_BYTES = 32;

    public Keyring {
        if (storageKey.length() != KEY_BYTES
                || seeds.isEmpty()
                || seeds.stream().anyMatch(seed -> seed.length() != Identity.SEED_BYTES)) {
            throw Problem.INVALID.because("the keyring is damaged");
        }
    }

    public static Keyring generate(String name) {
        return new Keyring(name, Secret.random(KEY_BYTES), List.of(Secret.random(Identity.SEED_BYTES)));
    }

    public static Keyring open(Path file, char[] secret) {
        return DurableFiles.read(file, PassphraseSealedSecret.class)
                .open(secret, PURPOSE, Keyring.class)
                .orElseThrow(() -> Problem.UNAUTHENTICATED.because("the passphrase or key file does not open " + file
                        + ". Give the right one; if this is it, the file is damaged, so restore a backup."));
    }

    public void write(Path file, char[] secret) {
        DurableFiles.write(file, PassphraseSealedSecret.of(secret, this, PURPOSE));
    }

    /** It works until the keyring is closed. */
    public SecretKey sealingKey() {
        return storageKey.asKey("AES");
    }

    /** The one that the roster names, or else the newest. */
    public Identity identityIn(Membership membership) {
        return new Identity(name, seedIn(membership).copy());
    }

    public Identity newest() {
        return new Identity(name, seeds.get(seeds.size() - 1).copy());
    }

    /** Another keyring, which adds a fresh identity, and drops all others but the one in use. */
    public Keyring renewed(Membership membership) {
        return new Keyring(
                name, storageKey.copy(), List.of(seedIn(membership).copy(), Secret.random(Identity.SEED_BYTES)));
    }

    @Override
    public void close() {
        storageKey.close();
        seeds.forEach(Secret::close);
    }

    @Override
    public String toString() {
        return "the keyring of " + name;
    }

    private Secret seedIn(Membership membership) {
        return seeds.stream()
                .limit(seeds.size() - 1L)
                .filter(seed -> membership.members().contains(new Identity(name, seed).publicPart()))
                .findFirst()
                .orElse(seeds.get(seeds.size() - 1));
    }
}
