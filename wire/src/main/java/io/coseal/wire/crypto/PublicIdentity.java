package io.coseal.wire.crypto;

import io.coseal.wire.Bytes;
import io.coseal.wire.Text;

/**
 * A person or process, as others know it.
 *
 * @param publicKey the SubjectPublicKeyInfo of an ML-DSA-65 key
 */
public record PublicIdentity(String name, Bytes publicKey) {
    public static final Algorithm ALGORITHM = Algorithm.ML_DSA_65;

    public PublicIdentity {
        Text.requireName("an identity", name);
    }
}
