package io.coseal.signer.store;

import io.coseal.wire.Bytes;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;

/** The proof of one name in one order. It gets one attempt, by whichever method the client picks. */
@FormatVersion(1)
public record AcmeAuthorization(Identifier identifier, String token, Optional<Attempt> attempt, boolean deactivated) {
    /** It has either the nodes' {@link Statement.Validation}, or a failure. */
    public record Attempt(
            AcmeChallenge.Method method, Instant time, Optional<Signed> validation, Optional<Failure> failure) {}

    public record Failure(AcmeChallenge.Fault fault, String detail) {}

    public static AcmeAuthorization pending(Identifier identifier) {
        return new AcmeAuthorization(
                identifier,
                Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(Bytes.random(32).toArray()),
                Optional.empty(),
                false);
    }

    public AcmeAuthorization after(Attempt made) {
        return new AcmeAuthorization(identifier, token, Optional.of(made), deactivated);
    }

    public AcmeAuthorization deactivate() {
        return new AcmeAuthorization(identifier, token, attempt, true);
    }

    public Optional<Signed> validation() {
        return attempt.flatMap(Attempt::validation);
    }

    public Instant expiresIn(AcmeOrder order) {
        return validation()
                .map(signed -> signed.unverified(Statement.Validation.class).expires())
                .orElse(order.expires());
    }
}
