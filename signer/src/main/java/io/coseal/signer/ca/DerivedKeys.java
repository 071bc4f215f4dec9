package io.coseal.signer.ca;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Secret;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.LocalIdentity;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.springframework.stereotype.Component;

/** Keys that every replica works out for itself from the service's keyring, so that the database holds none. */
@Component
public record DerivedKeys(LocalIdentity local) {
    /** It changes with the service's identity, which operators replace after a break-in. */
    public SecretKey macKey(String purpose) {
        return new SecretKeySpec(derive(local.identity().keys().getPrivate().getEncoded(), purpose), "HmacSHA256");
    }

    /** It outlasts the service's identity, so each new one needs a fresh salt. */
    public Identity identity(String name, Bytes salt) {
        return Identity.fromSeed(name, Secret.wrap(derive(local.sealingKey().getEncoded(), "identity " + salt)));
    }

    private static byte[] derive(byte[] secret, String purpose) {
        HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
        hkdf.init(new HKDFParameters(secret, null, ("coseal derived key 1 " + purpose).getBytes(UTF_8)));
        byte[] key = new byte[32];
        hkdf.generateBytes(key, 0, key.length);
        return key;
    }
}
