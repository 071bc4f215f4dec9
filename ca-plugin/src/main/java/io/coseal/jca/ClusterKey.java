package io.coseal.jca;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeyTestMessage;
import java.security.PrivateKey;
import java.security.PublicKey;
import org.jspecify.annotations.Nullable;

/** A handle on a key that is split across a cluster's nodes. It holds nothing secret, and cannot be exported. */
public final class ClusterKey implements PrivateKey {
    private final ClusterSession session;
    private final KeyRecord record;

    ClusterKey(ClusterSession session, KeyRecord record) {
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
        return record.spec().algorithm().toString();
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

    KeyRecord record() {
        return record;
    }

    byte[] sign(byte[] message) {
        return session.sign(record, message);
    }
}
