package io.coseal.wire.statement;

import io.coseal.wire.Problem;
import io.coseal.wire.acme.Identifier;
import java.util.List;

/**
 * What shows a node that an ACME account may have a certificate. Each JWS is in the compact form.
 *
 * @param firstKey the JWK that the account had before the key changes
 * @param keyChanges the account's latest requests to change its key, oldest first
 * @param finalization the account's request to finalize its order
 * @param validations the nodes' {@link Statement.Validation} for each name
 */
public record AcmeProof(String firstKey, List<String> keyChanges, String finalization, List<Signed> validations) {
    public static final int MOST_KEY_CHANGES = 4;

    public AcmeProof {
        if (keyChanges.size() > MOST_KEY_CHANGES || validations.size() > Identifier.MOST_PER_ORDER) {
            throw Problem.TOO_LARGE.because("an ACME proof has too many key changes or names");
        }
    }
}
