package io.coseal.wire;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.SecretKey;

/** Secret bytes, which closing wipes. */
public final class Secret implements AutoCloseable {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] bytes;
    private volatile boolean wiped;

    private Secret(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Takes the array without copying it. */
    public static Secret wrap(byte[] bytes) {
        return new Secret(bytes);
    }

    public static Secret random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return new Secret(bytes);
    }

    /** The array itself. Once wiped it is refused, so that nothing is ever sealed under zeros. */
    public byte[] bytes() {
        if (wiped) {
            throw new IllegalStateException("the secret has been wiped");
        }
        return bytes;
    }

    public int length() {
        return bytes.length;
    }

    public Secret copy() {
        return new Secret(bytes().clone());
    }

    /** A view, since a SecretKeySpec would keep a copy that no one can wipe. */
    public SecretKey asKey(String algorithm) {
        return new SecretKey() {
            @Override
            public String getAlgorithm() {
                return algorithm;
            }

            @Override
            public String getFormat() {
                return "RAW";
            }

            @Override
            public byte[] getEncoded() {
                return bytes().clone();
            }
        };
    }

    /** The JSON form. A String cannot be wiped, so shares are sealed before they go into a document. */
    public String base64() {
        return Base64.getEncoder().encodeToString(bytes());
    }

    @Override
    public void close() {
        wiped = true;
        Arrays.fill(bytes, (byte) 0);
    }

    @Override
    public String toString() {
        return "a secret of " + bytes.length + " bytes";
    }
}
