package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.wire.statement.AcmeProof;
import java.util.Optional;

/**
 * A request for a certificate, as every front hands it to the {@link IssuanceService}.
 *
 * @param idempotencyKey the same key with the same request from the same principal gives the same certificate
 */
public record IssuanceRequest(
        String ca, CaApi.IssueOrder wanted, Optional<String> idempotencyKey, Optional<AcmeProof> acme) {
    public IssuanceRequest(String ca, CaApi.IssueOrder wanted, Optional<String> idempotencyKey) {
        this(ca, wanted, idempotencyKey, Optional.empty());
    }
}
