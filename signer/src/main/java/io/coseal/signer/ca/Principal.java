package io.coseal.signer.ca;

import io.coseal.wire.Problem;
import io.coseal.wire.policy.Credential;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Whom a front, such as the REST API, has authenticated.
 *
 * @param credential for a caller that is not in the roster
 * @param acme whether it is an ACME client, to which a policy's list of requesters does not apply
 */
public record Principal(String name, boolean administrator, Optional<Credential> credential, boolean acme) {
    public Principal(String name, boolean administrator, Optional<Credential> credential) {
        this(name, administrator, credential, false);
    }

    public Principal(String name, boolean administrator) {
        this(name, administrator, Optional.empty());
    }

    public void requireMayUse(String ca, Instant now) {
        credential.ifPresent(scope -> scope.requireMayUse(List.of(ca), now));
    }

    public void requireAdministrator(String toDo) {
        if (!administrator) {
            throw Problem.REFUSED.because("only an administrator can " + toDo);
        }
    }
}
