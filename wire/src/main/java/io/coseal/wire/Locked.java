package io.coseal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Optional;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** A secret sealed under a passphrase or a PIN, by way of PBKDF2 with HMAC-SHA-256. */
public record Locked(int version, Bytes salt, int iterations, Sealed sealed) {
    private static final int ITERATIONS = 600_000;
    private static final int MOST_ITERATIONS = 10 * ITERATIONS;

    public Locked {
        if (iterations < 1 || iterations > MOST_ITERATIONS || salt.length() == 0) {
            throw Problem.INVALID.because("the salt or the number of iterations is damaged");
        }
    }

    public static Locked of(char[] passphrase, byte[] secret, String purpose) {
        Bytes salt = Bytes.random(16);
        return new Locked(
                Documents.VERSION,
                salt,
                ITERATIONS,
                Sealed.of(derive(passphrase, salt, ITERATIONS), secret, purpose.getBytes(UTF_8)));
    }

    /** Empty if the passphrase is wrong, or anything was altered. The caller wipes the result. */
    public Optional<byte[]> open(char[] passphrase, String purpose) {
        return sealed.open(derive(passphrase, salt, iterations), purpose.getBytes(UTF_8));
    }

    private static SecretKey derive(char[] passphrase, Bytes salt, int iterations) {
        PBEKeySpec spec = new PBEKeySpec(passphrase, salt.toArray(), iterations, 256);
        try {
            return new SecretKeySpec(
                    SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(spec)
                            .getEncoded(),
                    "AES");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        } finally {
            spec.clearPassword();
        }
    }
}
