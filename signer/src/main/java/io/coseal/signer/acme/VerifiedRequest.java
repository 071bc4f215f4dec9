package io.coseal.signer.acme;

import io.coseal.node.acme.AccountKey;
import io.coseal.node.acme.Jws;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.store.AcmeAccount;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import java.util.Optional;

/**
 * A request whose signature, URL and nonce have been checked.
 * @param client its network address
 * @param known absent if the request carries its own key
 * @param scope the credential that the account is bound to
 */
public record VerifiedRequest(
        String client,
        AcmeUrls urls,
        AcmePolicy policy,
        Jws jws,
        AccountKey key,
        Optional<AcmeAccount> known,
        Optional<Credential> scope) {
    String ca() {
        return urls.ca();
    }

    AcmeAccount account() {
        return known.orElseThrow(
                () -> AcmeError.MALFORMED.because("this request names its account in a kid header, and has no jwk"));
    }

    /** RFC 8555 §6.3. */
    boolean isPostAsGet() {
        return jws.payload().isEmpty();
    }

    Principal principal() {
        return new Principal(scope.map(Credential::name).orElseGet(key::callerName), false, scope, true);
    }
}
