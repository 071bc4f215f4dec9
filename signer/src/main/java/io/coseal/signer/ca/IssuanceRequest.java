package io.coseal.signer.ca;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Signed;
import java.util.Optional;

/**
 * A request for a certificate, as every front hands it to the {@link IssuanceService}.
 *
 * @param file a PKCS#10 request, as DER, PEM or base64
 * @param profile by default tls-server if the request names a host, and otherwise tls-client
 * @param idempotencyKey the same key with the same request from the same principal gives the same certificate
 * @param order the principal's signed {@link CertificateOrder}, which the nodes check
 */
public record IssuanceRequest(
        String ca,
        Bytes file,
        Optional<String> profile,
        Optional<Integer> days,
        Optional<String> idempotencyKey,
        Optional<Signed> order) {}
