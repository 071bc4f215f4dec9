package io.coseal.wire.x509;

import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Null;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.math.ec.ECCurve;
import org.jspecify.annotations.Nullable;

/** The one encoding of each type of public key: RFC 3279, 4055, 5480, 8410 and 9881. */
public final class KeyValidator {
    /** FIPS 186-5 §5.4. A longer one is slow to verify with. */
    private static final int LONGEST_EXPONENT_BITS = 256;

    private KeyValidator() {}

    /** True of a type that Coseal does not know, which no policy allows. */
    public static boolean isSound(SubjectPublicKeyInfo key) {
        try {
            ASN1Encodable parameters = key.getAlgorithm().getParameters();
            return KeyType.of(key)
                    .map(type ->
                            isSound(type, parameters, key.getPublicKeyData().getOctets()))
                    .orElse(true);
        } catch (RuntimeException e) {
            // Bouncy Castle reports a bad encoding by many kinds of unchecked exception.
            return false;
        }
    }

    private static boolean isSound(KeyType type, @Nullable ASN1Encodable parameters, byte[] bits) {
        return switch (type) {
            case RSA -> parameters instanceof ASN1Null && isRsa(bits);
            case RSA_PSS ->
                (parameters == null || Der.parse(Der.encodeAsRead(parameters), RSASSAPSSparams::getInstance) != null)
                        && isRsa(bits);
            case P_256, P_384, P_521 -> isPoint(ASN1ObjectIdentifier.getInstance(parameters), bits);
            case ED25519 -> parameters == null && bits.length == 32;
            case ED448 -> parameters == null && bits.length == 57;
            case ML_DSA_44 -> parameters == null && bits.length == 1312;
            case ML_DSA_65 -> parameters == null && bits.length == 1952;
            case ML_DSA_87 -> parameters == null && bits.length == 2592;
        };
    }

    private static boolean isRsa(byte[] bits) {
        RSAPublicKey key = Der.parse(bits, RSAPublicKey::getInstance);
        BigInteger e = key.getPublicExponent();
        return key.getModulus().testBit(0)
                && e.testBit(0)
                && e.bitLength() > 1
                && e.bitLength() <= LONGEST_EXPONENT_BITS;
    }

    /** Compressed or not, but neither the point at infinity nor the hybrid form. */
    private static boolean isPoint(ASN1ObjectIdentifier curve, byte[] bits) {
        ECCurve points = CustomNamedCurves.getByOID(curve).getCurve();
        return bits[0] >= 2 && bits[0] <= 4 && points.decodePoint(bits).isValid();
    }
}
