package io.coseal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.CharBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** A secret sealed under a passphrase or a PIN, by way of PBKDF2 with HMAC-SHA-256. */
public record Locked(int version, Bytes salt, int iterations, Sealed sealed) {
    private static final Pattern KEY_FILE = Pattern.compile("coseal-key-1-[0-9a-f]{64}");
    private static final int ITERATIONS = 600_000;
    private static final int MOST_ITERATIONS = 10 * ITERATIONS;

    public Locked {
        if (iterations < 1 || iterations > MOST_ITERATIONS || salt.length() == 0) {
            throw Problem.INVALID.because("the salt or the number of iterations is damaged");
        }
    }

    public static Locked of(char[] passphrase, byte[] secret, String purpose) {
        Bytes salt = Bytes.random(16);
        // A key file that we made cannot be guessed, so stretching it would only slow each start.
        int iterations = KEY_FILE.matcher(CharBuffer.wrap(passphrase)).matches() ? 1 : ITERATIONS;
        return new Locked(
                Documents.VERSION,
                salt,
                iterations,
                Sealed.of(derive(passphrase, salt, iterations), secret, purpose.getBytes(UTF_8)));
    }

    /** Reads a key file, having made it if there was none. */
    public static char[] keyFile(Path file) {
        if (!Files.exists(file)) {
            Documents.writeBytes(file, ("coseal-key-1-" + Bytes.random(32).hex() + "\n").getBytes(UTF_8));
        }
        return Text.readSecret(file).toCharArray();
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
