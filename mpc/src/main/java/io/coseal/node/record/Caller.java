package io.coseal.node.record;

import io.coseal.node.audit.Attribution;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Someone for whom the service asks: a requester or an administrator of the roster, or a credential. */
record Caller(Attribution attribution, boolean administrator, Optional<Credential> credential) {
    /**
     * @param order if there is one, it must bear that caller's signature
     * @param cas the names of the CA that is to act
     */
    static Caller identify(
            String name,
            Optional<Signed> order,
            String service,
            List<String> cas,
            AuthorityIndex authorities,
            Instant now) {
        Roster roster = authorities.roster();
        Optional<PublicIdentity> member = roster.current().memberNamed(name);
        Optional<Credential> credential = member.isPresent() ? Optional.empty() : authorities.credential(name);
        PublicIdentity identity = member.filter(roster.callers()::contains)
                .or(() -> credential.map(Credential::identity))
                .orElseThrow(() -> Problem.REFUSED.because(
                        name + " is neither a caller in the roster, nor a credential in force"));
        credential.ifPresent(scope -> scope.requireMayUse(cas, now));
        if (order.filter(signed -> !signed.isSignedBy(identity)).isPresent()) {
            throw Problem.REFUSED.because("the order is not signed by " + name);
        }
        // A service that signs an order in its own name proves nothing by it.
        boolean proven = order.isPresent() && !roster.services().contains(identity);
        return new Caller(
                new Attribution(name, Optional.of(service), proven), roster.isAdministrator(identity), credential);
    }
}
