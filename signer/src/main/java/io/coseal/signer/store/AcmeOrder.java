package io.coseal.signer.store;

import io.coseal.wire.acme.Identifier;
import io.coseal.wire.json.FormatVersion;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * An account's order for one certificate.
 *
 * @param replaces the certificate that it renews, as RFC 9773 names one
 * @param serial of its own certificate
 */
@FormatVersion(1)
public record AcmeOrder(
        String id,
        String account,
        Instant expires,
        List<Identifier> identifiers,
        Optional<String> replaces,
        Optional<String> serial) {
    public AcmeOrder with(String issued) {
        return new AcmeOrder(id, account, expires, identifiers, replaces, Optional.of(issued));
    }
}
