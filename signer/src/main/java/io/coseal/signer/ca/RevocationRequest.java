package io.coseal.signer.ca;

import io.coseal.wire.Problem;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.time.Instant;
import java.util.Optional;

/**
 * What a caller wants of some certificates.
 *
 * @param reason {@link RevocationReason#RELEASED} to end a hold
 */
public record RevocationRequest(RevocationReason reason, Optional<Instant> invalidSince) {
    public static RevocationRequest of(RevocationReason reason) {
        return new RevocationRequest(reason, Optional.empty());
    }

    /** A hold and its release must each be dated after the other, even within one second. */
    Revocation applyTo(String serial, Optional<Revocation> before, Instant now) {
        if (invalidSince.filter(date -> date.isAfter(now) || !reason.isFinal()).isPresent()) {
            throw Problem.INVALID.because("an invalidity date is in the past, and goes with a revocation for good");
        }
        if (!reason.isFinal() && before.filter(held -> held.reason().isFinal()).isPresent()) {
            throw Problem.CONFLICT.because("certificate " + serial + " is revoked for good, as "
                    + before.get().reason() + ". Only a hold can be released.");
        }
        if (reason == RevocationReason.RELEASED && before.isEmpty()) {
            throw Problem.CONFLICT.because("certificate " + serial + " is not on hold");
        }
        Instant time = before.filter(any -> !reason.isFinal())
                .map(last -> last.time().plusSeconds(1))
                .filter(now::isBefore)
                .orElse(now);
        return new Revocation(serial, time, reason, invalidSince);
    }
}
