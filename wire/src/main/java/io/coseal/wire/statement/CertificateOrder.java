package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.policy.ProfileTerms;
import java.time.Instant;
import java.util.Optional;

/**
 * A caller's order for one certificate. The service drafts it, and each node holds the draft against this.
 *
 * @param subject a Name, in DER
 * @param publicKeyDigest SHA-512 of the SubjectPublicKeyInfo
 * @param names the alternative names, as GeneralNames in DER, which may be an empty sequence
 * @param days in place of the profile's
 * @param seconds a shorter validity, which the days cover
 * @param terms what the caller takes the profile to mean
 */
@TypeTag("CertificateOrder")
public record CertificateOrder(
        Bytes cluster,
        String ca,
        Bytes subject,
        Bytes publicKeyDigest,
        Bytes names,
        String profile,
        Optional<Integer> days,
        Optional<ProfileTerms> terms,
        Bytes nonce,
        Instant expires,
        Optional<Long> seconds)
        implements Statement {}
