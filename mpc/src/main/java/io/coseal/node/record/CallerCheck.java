package io.coseal.node.record;

import io.coseal.node.audit.Attribution;
import io.coseal.node.policy.OrderRules;
import io.coseal.node.policy.PolicyCheck;
import io.coseal.node.policy.PolicyRule;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.x509.Responders;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Invariant "nodes check the proof": decides on whose word a {@code ca} key would sign, and whether that is enough. */
public final class CallerCheck {
    /** @param role under which the policy is then applied */
    public record Asker(Attribution attribution, PolicyCheck.Role role) {}

    private final Roster roster;
    private final AuthorityIndex authorities;
    private final Clock clock;

    public CallerCheck(Roster roster, RecordDatabase database, Clock clock) {
        this.roster = roster;
        this.clock = clock;
        authorities = new AuthorityIndex(database, roster);
    }

    /** @param requester whose signature the request itself bears */
    public Asker identify(
            String key,
            PolicyCheck policy,
            PublicIdentity requester,
            Optional<Commission> commission,
            ToBeSigned parsed) {
        PolicyCheck.Role role = PolicyCheck.Role.of(requester, roster);
        if (commission.isPresent()) {
            if (role != PolicyCheck.Role.SERVICE || !(parsed instanceof ToBeSigned.Cert certificate)) {
                throw Problem.REFUSED.because("only the service asks for a caller, and only for a certificate");
            }
            return ToBeSigned.refusingMalformed(() -> forCaller(key, policy, requester, commission.get(), certificate));
        }
        boolean upkeep = parsed instanceof ToBeSigned.Crl
                || (parsed instanceof ToBeSigned.Cert certificate
                        && ToBeSigned.refusingMalformed(() -> Responders.isOnlyForOcsp(certificate)));
        // No list of requesters may stop a built-in CA's CRLs, or its responder's renewal.
        if (!(role == PolicyCheck.Role.SERVICE && upkeep && authorities.isSurelyBuiltIn(key))) {
            policy.requireServes(requester, roster);
        }
        if (role == PolicyCheck.Role.SERVICE && !upkeep) {
            requireServicesWordCounts(policy);
        }
        return new Asker(Attribution.direct(requester.name()), role);
    }

    private Asker forCaller(
            String key,
            PolicyCheck policy,
            PublicIdentity service,
            Commission commission,
            ToBeSigned.Cert certificate) {
        EntryCheck.requireCa(authorities.keysNamed(key));
        List<String> cas = authorities.casOf(key);
        Caller caller = Caller.identify(
                commission.caller(), commission.order(), service.name(), cas, authorities, clock.instant());
        policy.requireServes(commission.caller(), caller.administrator());
        if (!caller.attribution().proven()) {
            policy.requireServes(service, roster);
            requireServicesWordCounts(policy);
        }
        commission
                .order()
                .map(signed -> roster.read(signed, CertificateOrder.class))
                .ifPresent(order -> OrderRules.requireOrdered(
                        certificate, order, cas, commission.profile(), policy.needsCallersProof(), clock.instant()));
        caller.credential()
                .ifPresent(credential -> OrderRules.requireWithinScope(certificate, credential, commission.profile()));
        return new Asker(
                caller.attribution(),
                caller.administrator() ? PolicyCheck.Role.SERVICE : PolicyCheck.Role.SERVICE_FOR_REQUESTER);
    }

    private static void requireServicesWordCounts(PolicyCheck policy) {
        PolicyRule.PROOF.require(
                !policy.needsCallersProof(),
                "this CA needs the caller's own signature on an order, and a bearer token is none. Use 'coseal issue'.");
    }
}
