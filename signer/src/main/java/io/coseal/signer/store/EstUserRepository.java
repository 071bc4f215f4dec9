package io.coseal.signer.store;

import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.PublicIdentity;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The keys and passwords of EST users. Their scopes are credentials, which the nodes hold. */
@Component
public record EstUserRepository(Database database) {
    public record User(Bytes salt, Optional<String> passwordHash) {}

    public void add(PublicIdentity identity, Bytes salt) {
        database.write(
                "INSERT INTO est_user VALUES (?, ?, ?, NULL)",
                identity.publicKey().fingerprint(),
                identity.name(),
                salt);
    }

    /** The salt of a key that still waits for approval. */
    public Optional<Bytes> pendingSalt(String name) {
        return database.first(
                row -> Bytes.of(row.getBytes(1)),
                "SELECT salt FROM est_user WHERE name = ? AND password_hash IS NULL ORDER BY key_fingerprint",
                name);
    }

    public Optional<User> find(PublicIdentity identity) {
        return database.first(
                row -> new User(Bytes.of(row.getBytes(1)), Optional.ofNullable(row.getString(2))),
                "SELECT salt, password_hash FROM est_user WHERE key_fingerprint = ?",
                identity.publicKey().fingerprint());
    }

    /** Forgets the user's other keys. */
    public void setPassword(PublicIdentity identity, String hash) {
        String key = identity.publicKey().fingerprint();
        database.durably(() -> {
            database.write("DELETE FROM est_user WHERE name = ? AND key_fingerprint <> ?", identity.name(), key);
            return database.write("UPDATE est_user SET password_hash = ? WHERE key_fingerprint = ?", hash, key);
        });
    }
}
