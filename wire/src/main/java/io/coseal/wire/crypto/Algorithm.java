package io.coseal.wire.crypto;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.jcajce.spec.ContextParameterSpec;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** The parameter sets of FIPS 204, with their identifiers from RFC 9881. */
public enum Algorithm {
    ML_DSA_44("2.16.840.1.101.3.4.3.17"),
    ML_DSA_65("2.16.840.1.101.3.4.3.18"),
    ML_DSA_87("2.16.840.1.101.3.4.3.19");

    private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();

    private final String oid;

    Algorithm(String oid) {
        this.oid = oid;
    }

    /** Our own instance, so that nothing depends on which providers the host has registered. */
    public static Provider provider() {
        return BOUNCY_CASTLE;
    }

    public AlgorithmIdentifier identifier() {
        return new AlgorithmIdentifier(new ASN1ObjectIdentifier(oid));
    }

    /** @param raw as FIPS 204 encodes a public key */
    public Bytes subjectPublicKeyInfo(byte[] raw) {
        try {
            return Bytes.of(new SubjectPublicKeyInfo(identifier(), raw).getEncoded());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param encoded a DER SubjectPublicKeyInfo */
    public PublicKey publicKey(Bytes encoded) {
        try {
            return KeyFactory.getInstance(toString(), BOUNCY_CASTLE)
                    .generatePublic(new X509EncodedKeySpec(encoded.toArray()));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw Problem.INVALID.because("not an " + this + " public key", e);
        }
    }

    public boolean verifies(Bytes publicKey, byte[] message, Bytes signature) {
        return verifies(publicKey, SignOptions.USUAL, message, signature);
    }

    /** Pure ML-DSA. A context, or an external μ, needs a later Bouncy Castle than 1.79. */
    public boolean verifies(Bytes publicKey, SignOptions options, byte[] message, Bytes signature) {
        try {
            Signature verifier =
                    Signature.getInstance(options.externalMu() ? "ML-DSA-EXTERNAL-MU" : toString(), BOUNCY_CASTLE);
            verifier.initVerify(publicKey(publicKey));
            if (options.context().length() > 0) {
                verifier.setParameter(new ContextParameterSpec(options.context().toArray()));
            }
            verifier.update(message);
            return verifier.verify(signature.toArray());
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    @Override
    public String toString() {
        return name().replace('_', '-');
    }
}
