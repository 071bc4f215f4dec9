package io.coseal.wire.statement;

import io.coseal.wire.Text;
import java.util.Optional;

/**
 * For whom the service asks, and under which profile.
 *
 * @param order the caller's signed {@link CertificateOrder}; without it, this is only the service's word
 */
public record Commission(String caller, String profile, Optional<Signed> order) {
    public Commission {
        Text.requireName("a caller", caller);
        Text.requireName("a profile", profile);
    }
}
