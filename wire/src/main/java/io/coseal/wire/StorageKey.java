package io.coseal.wire;

import java.nio.file.Path;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;

/** The file with the key under which a node or the service seals its secrets at rest. */
public record StorageKey(int version, Bytes key) {
    private static final int BYTES = 32;

    public StorageKey {
        if (key.length() != BYTES) {
            throw Problem.INVALID.because("a storage key has " + BYTES + " bytes");
        }
    }

    public static void generate(Path file) {
        Documents.write(file, new StorageKey(Documents.VERSION, Bytes.random(BYTES)));
    }

    public static SecretKey read(Path file) {
        return new SecretKeySpec(Documents.read(file, StorageKey.class).key.toArray(), "AES");
    }

    @Override
    public String toString() {
        return "StorageKey";
    }
}
