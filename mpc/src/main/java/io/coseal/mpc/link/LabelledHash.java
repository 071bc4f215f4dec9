package io.coseal.mpc.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** A SHA-256 digest of a purpose and some fields. Every length is encoded, so no two inputs collide. */
public final class LabelledHash {
    public static final int BYTES = 32;

    private final MessageDigest digest = sha256();

    private LabelledHash() {}

    /** For inputs of one fixed length, too many to label each. */
    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public static LabelledHash of(String purpose) {
        return new LabelledHash().with("coseal/1").with(purpose);
    }

    public LabelledHash with(byte[] field) {
        with(field.length);
        digest.update(field);
        return this;
    }

    public LabelledHash with(String field) {
        return with(field.getBytes(UTF_8));
    }

    public LabelledHash with(long field) {
        digest.update(ByteBuffer.allocate(Long.BYTES).putLong(field).array());
        return this;
    }

    public LabelledHash with(NodeSet members) {
        with(members.size());
        members.forEach(id -> with(id));
        return this;
    }

    public byte[] digest() {
        return digest.digest();
    }
}
