package io.coseal.wire.statement;

import io.coseal.wire.Text;
import java.util.Optional;

/**
 * For whom the service asks, and under which profile.
 *
 * @param order the caller's signed {@link CertificateOrder}; without it or an ACME proof, this is only the service's word
 */
public record Commission(String caller, String profile, Optional<Signed> order, Optional<AcmeProof> acme) {
    public Commission(String caller, String profile, Optional<Signed> order) {
        this(caller, profile, order, Optional.empty());
    }

    public Commission {
        Text.requireName("a caller", caller);
        Text.requireName("a profile", profile);
    }
}
