package io.coseal.wire;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An immutable string of public bytes. Its JSON form is base64. */
public final class Bytes {
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] bytes;

    /** Zero until it is needed. Public keys of two kilobytes are looked up for every frame. */
    private int hash;

    private Bytes(byte[] bytes) {
        this.bytes = bytes;
    }

    public static Bytes of(byte[] bytes) {
        return new Bytes(bytes.clone());
    }

    public static Bytes random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return new Bytes(bytes);
    }

    /** SHA-512, which matches the collision strength of the strongest parameter set. */
    public static Bytes digestOf(byte[] bytes) {
        return digestOf("SHA-512", bytes);
    }

    public static Bytes digestOf(String algorithm, byte[] bytes) {
        try {
            return new Bytes(MessageDigest.getInstance(algorithm).digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("the JDK has no " + algorithm, e);
        }
    }

    public byte[] toArray() {
        return bytes.clone();
    }

    public int length() {
        return bytes.length;
    }

    public String hex() {
        return HexFormat.of().formatHex(bytes);
    }

    /** SHA-256 in hexadecimal, for people to compare. */
    public String fingerprint() {
        return digestOf("SHA-256", bytes).hex();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = Arrays.hashCode(bytes);
        }
        return hash;
    }

    @Override
    public String toString() {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
