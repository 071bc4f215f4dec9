package io.coseal.wire;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/**
 * A server's own secrets, which on disk are locked under a passphrase or a key file.
 *
 * @param storageKey seals its shares
 * @param seeds of its identities: the one in use, and the next if it is being replaced
 */
public record Keyring(int version, String name, Bytes storageKey, List<Bytes> seeds) {
    private static final String PURPOSE = "keyring";
    private static final int KEY_BYTES = 32;

    public static Keyring generate(String name) {
        return new Keyring(
                Documents.VERSION, name, Bytes.random(KEY_BYTES), List.of(Bytes.random(Identity.SEED_BYTES)));
    }

    public static Keyring open(Path file, char[] secret) {
        byte[] json = Documents.read(file, Locked.class)
                .open(secret, PURPOSE)
                .orElseThrow(() -> Problem.UNAUTHENTICATED.because("the passphrase or key file does not open " + file
                        + ". Give the right one; if this is it, the file is damaged, so restore a backup."));
        try {
            return Json.read(json, Keyring.class);
        } finally {
            Arrays.fill(json, (byte) 0);
        }
    }

    public void write(Path file, char[] secret) {
        byte[] json = Json.bytes(this);
        Documents.write(file, Locked.of(secret, json, PURPOSE));
        Arrays.fill(json, (byte) 0);
    }

    public SecretKey sealingKey() {
        return new SecretKeySpec(storageKey.toArray(), "AES");
    }

    /** The one that the roster names, or else the newest. */
    public Identity identityIn(Membership membership) {
        return new Identity(name, seedIn(membership));
    }

    public Identity newest() {
        return new Identity(name, seeds.get(seeds.size() - 1));
    }

    /** Adds a fresh identity, and drops all others but the one in use. */
    public Keyring renewed(Membership membership) {
        return new Keyring(version, name, storageKey, List.of(seedIn(membership), Bytes.random(Identity.SEED_BYTES)));
    }

    @Override
    public String toString() {
        return "the keyring of " + name;
    }

    private Bytes seedIn(Membership membership) {
        return seeds.stream()
                .filter(seed -> membership.members().contains(new Identity(name, seed).publicPart()))
                .findFirst()
                .orElse(seeds.get(seeds.size() - 1));
    }
}
