package io.coseal.jca;

import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeyTestMessage;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.NamedParameterSpec;
import org.jspecify.annotations.Nullable;

/** A handle on a key that is split across a cluster's nodes. It holds nothing secret, and cannot be exported. */
public final class ClusterKey implements PrivateKey {
    private final ClusterSession session;
    private final KeyRecord record;
    private final String algorithm;

    ClusterKey(ClusterSession session, KeyRecord record) {
        this(session, record, record.spec().algorithm().toString());
    }

    private ClusterKey(ClusterSession session, KeyRecord record, String algorithm) {
        this.algorithm = algorithm;
        this.session = session;
        this.record = record;
    }

    public String alias() {
        return record.name();
    }

    /** Bouncy Castle's, from whichever version the host has. */
    public PublicKey publicKey() {
        return record.spec().algorithm().publicKey(record.publicKey());
    }

    /** Has the nodes sign a {@link KeyTestMessage}, which every policy allows, and verifies it under the given key. */
    public boolean matches(PublicKey other) {
        byte[] message = KeyTestMessage.fresh();
        Bytes signature = Bytes.of(sign(message));
        Bytes encoded = Bytes.of(other.getEncoded());
        return encoded.equals(record.publicKey()) && record.spec().algorithm().verifies(encoded, message, signature);
    }

    @Override
    public String getAlgorithm() {
        return algorithm;
    }

    /** From Java 22 on this is {@code AsymmetricKey}'s, by which the JDK's tools name the signature algorithm. */
    public AlgorithmParameterSpec getParams() {
        return new NamedParameterSpec(record.spec().algorithm().toString());
    }

    @Override
    public @Nullable String getFormat() {
        return null;
    }

    @Override
    public byte @Nullable [] getEncoded() {
        return null;
    }

    @Override
    public String toString() {
        return "Coseal key " + alias() + ": " + record.describe();
    }

    /** The JDK wants a private key to name its algorithm as its certificate does, which is "ML-DSA" alone. */
    ClusterKey beside(Certificate certificate) {
        return new ClusterKey(session, record, certificate.getPublicKey().getAlgorithm());
    }

    boolean isCertifiedBy(Certificate certificate) {
        return Bytes.of(certificate.getPublicKey().getEncoded()).equals(record.publicKey());
    }

    KeyRecord record() {
        return record;
    }

    byte[] sign(byte[] message) {
        return session.sign(record, message, SignOptions.USUAL);
    }
}
