package io.coseal.wire.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A secret sealed under a passphrase or a PIN, by way of PBKDF2 with HMAC-SHA-256. */
@FormatVersion(1)
public record PassphraseSealedSecret(Bytes salt, int iterations, SealedSecret sealed) {
    private static final int ITERATIONS = 600_000;
    private static final int MOST_ITERATIONS = 10 * ITERATIONS;

    public PassphraseSealedSecret {
        if (iterations < 1 || iterations > MOST_ITERATIONS || salt.length() == 0) {
            throw Problem.INVALID.because("the salt or the number of iterations is damaged");
        }
    }

    public static PassphraseSealedSecret of(char[] passphrase, byte[] secret, String purpose) {
        Bytes salt = Bytes.random(16);
        // A key file that we made cannot be guessed, so stretching it would only slow each start.
        int iterations = Passphrase.isOfKeyFile(passphrase) ? 1 : ITERATIONS;
        try (Secret key = derive(passphrase, salt, iterations)) {
            return new PassphraseSealedSecret(
                    salt, iterations, SealedSecret.of(key.asKey("AES"), secret, purpose.getBytes(UTF_8)));
        }
    }

    /** Empty if the passphrase is wrong, or anything was altered. The caller wipes the result. */
    public Optional<byte[]> open(char[] passphrase, String purpose) {
        try (Secret key = derive(passphrase, salt, iterations)) {
            return sealed.open(key.asKey("AES"), purpose.getBytes(UTF_8));
        }
    }

    public static PassphraseSealedSecret of(char[] passphrase, Record secrets, String purpose) {
        try (Secret json = Secret.wrap(Json.bytes(secrets))) {
            return of(passphrase, json.bytes(), purpose);
        }
    }

    public <T extends Record> Optional<T> open(char[] passphrase, String purpose, Class<T> type) {
        return open(passphrase, purpose).map(plain -> {
            try (Secret json = Secret.wrap(plain)) {
                return Json.read(json.bytes(), type);
            }
        });
    }

    /** The JDK keeps its own copies of the passphrase and the key, and wipes them after the next collection. */
    private static Secret derive(char[] passphrase, Bytes salt, int iterations) {
        PBEKeySpec spec = new PBEKeySpec(passphrase, salt.toArray(), iterations, 256);
        try {
            return Secret.wrap(SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                    .generateSecret(spec)
                    .getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        } finally {
            spec.clearPassword();
        }
    }
}
