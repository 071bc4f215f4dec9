package io.coseal.wire.x509;

import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/** The kinds of key that a certificate may be for. */
public enum KeyType {
    RSA("RSA", "1.2.840.113549.1.1.1"),
    RSA_PSS("RSA-PSS", "1.2.840.113549.1.1.10"),
    P_256("P-256", "1.2.840.10045.3.1.7"),
    P_384("P-384", "1.3.132.0.34"),
    P_521("P-521", "1.3.132.0.35"),
    ED25519("Ed25519", "1.3.101.112"),
    ED448("Ed448", "1.3.101.113"),
    ML_DSA_44("ML-DSA-44", "2.16.840.1.101.3.4.3.17"),
    ML_DSA_65("ML-DSA-65", "2.16.840.1.101.3.4.3.18"),
    ML_DSA_87("ML-DSA-87", "2.16.840.1.101.3.4.3.19");

    private final String label;
    private final String oid;

    KeyType(String label, String oid) {
        this.label = label;
        this.oid = oid;
    }

    public static Optional<KeyType> of(SubjectPublicKeyInfo key) {
        boolean onCurve = key.getAlgorithm().getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey);
        return Arrays.stream(values())
                .filter(type -> type.oid.equals(oidOf(key)) && type.isCurve() == onCurve)
                .findFirst();
    }

    /** The curve of an EC key, and the algorithm of any other. */
    public static String oidOf(SubjectPublicKeyInfo key) {
        AlgorithmIdentifier algorithm = key.getAlgorithm();
        return algorithm.getAlgorithm().equals(X9ObjectIdentifiers.id_ecPublicKey)
                        && algorithm.getParameters() instanceof ASN1ObjectIdentifier curve
                ? curve.getId()
                : algorithm.getAlgorithm().getId();
    }

    /** Empty for a key that is not RSA. */
    public static OptionalInt rsaBits(SubjectPublicKeyInfo key) {
        return of(key).filter(type -> type == RSA || type == RSA_PSS).stream()
                .mapToInt(type -> org.bouncycastle.asn1.pkcs.RSAPublicKey.getInstance(
                                key.getPublicKeyData().getOctets())
                        .getModulus()
                        .bitLength())
                .findFirst();
    }

    /** The same for every encoding of one key: of an RSA key's modulus, and of a point's x, which its negation shares. */
    public static Bytes fingerprint(SubjectPublicKeyInfo key) {
        byte[] bits = key.getPublicKeyData().getBytes();
        if (rsaBits(key).isPresent()) {
            return Bytes.digestOf(org.bouncycastle.asn1.pkcs.RSAPublicKey.getInstance(bits)
                    .getModulus()
                    .toByteArray());
        }
        if (of(key).filter(KeyType::isCurve).isPresent()) {
            boolean compressed = bits[0] == 2 || bits[0] == 3;
            return Bytes.digestOf(Arrays.copyOfRange(bits, 1, compressed ? bits.length : (bits.length + 1) / 2));
        }
        return Bytes.digestOf(bits);
    }

    /** Whether such a key can do that: RFC 3279, 4055, 5480, 8410 and 9881. */
    public boolean supports(KeyUsageBit usage) {
        return switch (usage) {
            case KEY_ENCIPHERMENT, DATA_ENCIPHERMENT -> this == RSA;
            case KEY_AGREEMENT, ENCIPHER_ONLY, DECIPHER_ONLY -> isCurve();
            case DIGITAL_SIGNATURE, NON_REPUDIATION, KEY_CERT_SIGN, CRL_SIGN -> true;
        };
    }

    private boolean isCurve() {
        return this == P_256 || this == P_384 || this == P_521;
    }

    @Override
    public String toString() {
        return label;
    }
}
