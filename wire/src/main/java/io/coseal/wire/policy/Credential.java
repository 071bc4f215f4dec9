package io.coseal.wire.policy;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.x509.RevocationReason;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A caller that is not in the roster, and may ask only for certificates within a scope. A CA's policy applies too.
 *
 * @param profiles empty for any
 */
public record Credential(
        PublicIdentity identity,
        List<String> cas,
        PermittedNames permittedNames,
        ExcludedNames excludedNames,
        List<ProfileTerms> profiles,
        Instant expires) {
    public Credential {
        if (cas.isEmpty()) {
            throw Problem.INVALID.because("a credential is for at least one CA");
        }
        cas.forEach(ca -> Text.requireName("a CA", ca));
    }

    public String name() {
        return identity.name();
    }

    public Credential until(Instant end) {
        return new Credential(identity, cas, permittedNames, excludedNames, profiles, end);
    }

    public boolean hasExpired(Instant now) {
        return now.isAfter(expires);
    }

    /** @param names all that one CA goes by */
    public void requireMayUse(List<String> names, Instant now) {
        if (hasExpired(now)) {
            throw refusal("expired at " + expires + ". Ask the administrators for a new one.");
        }
        if (Collections.disjoint(cas, names)) {
            throw refusal("is only for CA " + String.join(", ", cas));
        }
    }

    /** @param owner the caller that the certificate was issued to */
    public void requireMayRevoke(Optional<String> owner, RevocationReason reason) {
        // The hold may be an administrator's, placed because this very credential was stolen.
        if (reason == RevocationReason.RELEASED) {
            throw refusal("cannot release a hold. Ask a requester or an administrator.");
        }
        if (!owner.equals(Optional.of(name()))) {
            throw refusal("can revoke only the certificates that it asked for");
        }
    }

    public CosealException refusal(String complaint) {
        return Problem.REFUSED.because("credential " + name() + " " + complaint);
    }
}
