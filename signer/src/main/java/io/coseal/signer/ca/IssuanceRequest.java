package io.coseal.signer.ca;

import io.coseal.wire.Bytes;
import java.util.Optional;

/**
 * A request for a certificate, as every front hands it to the {@link IssuanceService}.
 *
 * @param file a PKCS#10 request, as DER, PEM or base64
 * @param profile by default tls-server if the request names a host, and otherwise tls-client
 * @param idempotencyKey the same key with the same request from the same principal gives the same certificate
 */
public record IssuanceRequest(
        String ca, Bytes file, Optional<String> profile, Optional<Integer> days, Optional<String> idempotencyKey) {}
