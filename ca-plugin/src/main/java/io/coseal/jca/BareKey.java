package io.coseal.jca;

import io.coseal.wire.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PublicKey;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.util.Arrays;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jcajce.provider.asymmetric.mldsa.BCMLDSAPublicKey;
import org.jspecify.annotations.Nullable;

/** Stands in for the certificate of a key that has none, since a key store gives public keys only through one. */
final class BareKey extends Certificate {
    /** keytool asks whether this equals the JDK's own form of a key, to which Bouncy Castle's always says no. */
    private static final class ComparableKey extends BCMLDSAPublicKey {
        ComparableKey(Bytes encoded) throws IOException {
            super(SubjectPublicKeyInfo.getInstance(encoded.toArray()));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof PublicKey key && Arrays.equals(getEncoded(), key.getEncoded());
        }

        @Override
        @SuppressWarnings("RedundantOverride") // Equal encodings have equal hashes there too.
        public int hashCode() {
            return super.hashCode();
        }
    }

    private final PublicKey key;

    BareKey(Bytes encoded) {
        super("RawPublicKey");
        try {
            key = new ComparableKey(encoded);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public PublicKey getPublicKey() {
        return key;
    }

    @Override
    public byte[] getEncoded() {
        return key.getEncoded();
    }

    @Override
    public void verify(PublicKey issuer) throws SignatureException {
        throw new SignatureException("a bare public key is not signed");
    }

    @Override
    public void verify(PublicKey issuer, String provider) throws SignatureException {
        verify(issuer);
    }

    @Override
    public String toString() {
        return key.getAlgorithm() + " public key";
    }
}
