package io.coseal.node.acme;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.KeyValidator;
import java.security.PublicKey;
import java.security.interfaces.RSAPublicKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.lang.JoseException;

/** An ACME account's public key. */
public final class AccountKey {
    private static final String CALLER_PREFIX = "acme-";
    private static final int CALLER_DIGITS = 32;
    private static final int LARGEST_RSA_BITS = 8192;

    private final PublicJsonWebKey jwk;

    private AccountKey(PublicJsonWebKey jwk) {
        this.jwk = jwk;
    }

    public static AccountKey parse(String json) {
        PublicJsonWebKey jwk;
        try {
            jwk = PublicJsonWebKey.Factory.newPublicJwk(json);
        } catch (JoseException | RuntimeException e) {
            throw Problem.INVALID.because("the JWK is not an RSA, EC or Ed25519 public key", e);
        }
        if (jwk.getPrivateKey() != null) {
            throw Problem.INVALID.because("the JWK holds a private key. Make a new one, and send its public part.");
        }
        int bits = jwk.getPublicKey() instanceof RSAPublicKey rsa
                ? rsa.getModulus().bitLength()
                : Policy.SMALLEST_RSA_BITS;
        if (bits < Policy.SMALLEST_RSA_BITS
                || bits > LARGEST_RSA_BITS
                || !KeyValidator.isSound(
                        SubjectPublicKeyInfo.getInstance(jwk.getPublicKey().getEncoded()))) {
            throw Problem.INVALID.because("the key is unsound. An RSA key has 2048 to " + LARGEST_RSA_BITS + " bits.");
        }
        return new AccountKey(jwk);
    }

    public static boolean isCallerName(String name) {
        return name.matches(CALLER_PREFIX + "[0-9a-f]{" + CALLER_DIGITS + "}");
    }

    /** In hexadecimal, of its SubjectPublicKeyInfo. */
    public String fingerprint() {
        return Bytes.of(publicKey().getEncoded()).fingerprint();
    }

    /** How the record and the audit logs name its holder. */
    public String callerName() {
        return CALLER_PREFIX + fingerprint().substring(0, CALLER_DIGITS);
    }

    public boolean is(SubjectPublicKeyInfo other) {
        return Bytes.of(Der.encode(other)).fingerprint().equals(fingerprint());
    }

    public String thumbprint() {
        return jwk.calculateBase64urlEncodedThumbprint("SHA-256");
    }

    /** With no member but the key's own. */
    public String toJson() {
        try {
            return PublicJsonWebKey.Factory.newPublicJwk(publicKey()).toJson(JsonWebKey.OutputControlLevel.PUBLIC_ONLY);
        } catch (JoseException e) {
            throw new IllegalStateException(e);
        }
    }

    PublicKey publicKey() {
        return jwk.getPublicKey();
    }
}
