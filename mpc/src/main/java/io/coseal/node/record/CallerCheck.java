package io.coseal.node.record;

import io.coseal.node.acme.AccountKey;
import io.coseal.node.acme.ChallengeValidator;
import io.coseal.node.acme.Finalization;
import io.coseal.node.acme.Jws;
import io.coseal.node.audit.Attribution;
import io.coseal.node.policy.AcmeRules;
import io.coseal.node.policy.OrderRules;
import io.coseal.node.policy.PolicyCheck;
import io.coseal.node.policy.PolicyRule;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.KeyRecord;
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
            KeyRecord key,
            PolicyCheck policy,
            PublicIdentity requester,
            Optional<Commission> commission,
            ToBeSigned parsed) {
        PolicyCheck.Role role = PolicyCheck.Role.of(requester, roster);
        if (commission.isPresent()) {
            if (role != PolicyCheck.Role.SERVICE || !(parsed instanceof ToBeSigned.Cert certificate)) {
                throw Problem.REFUSED.because("only the service asks for a caller, and only for a certificate");
            }
            return ToBeSigned.refusingMalformed(() -> commission.get().acme().isPresent()
                    ? forAccount(key, requester, commission.get(), certificate)
                    : forCaller(key.name(), policy, requester, commission.get(), certificate));
        }
        if (role == PolicyCheck.Role.SERVICE
                && !(parsed instanceof ToBeSigned.Cert)
                && authorities.casOf(key.name()).isEmpty()
                && authorities.isBuiltInName(policy.issuer())) {
            // Only the service tells a node of a CA's next key, and must gain no unchecked CRL by keeping silent.
            throw Problem.CONFLICT.because(
                    "key " + key.name() + " signs in a built-in CA's name, but is not on record as its key");
        }
        boolean upkeep = parsed instanceof ToBeSigned.Crl
                || (parsed instanceof ToBeSigned.Cert certificate
                        && ToBeSigned.refusingMalformed(() -> Responders.isOnlyForOcsp(certificate)));
        // No list of requesters may stop a built-in CA's CRLs, or its responder's renewal.
        if (!(role == PolicyCheck.Role.SERVICE && upkeep && authorities.isSurelyBuiltIn(key.name()))) {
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

    /** By enabling ACME, the administrators have let in whoever proves a name, so the list of requesters does not apply. */
    private Asker forAccount(
            KeyRecord key, PublicIdentity service, Commission commission, ToBeSigned.Cert certificate) {
        Finalization wanted =
                Finalization.of(Jws.parse(commission.acme().orElseThrow().finalization()));
        EntryCheck.requireCa(authorities.keysNamed(key.name()));
        PolicyRule.PROOF.require(
                authorities.casOf(key.name()).contains(wanted.ca()), "the account ordered from another CA");
        AcmePolicy acme =
                authorities.acmePolicy(wanted.ca()).orElseThrow(() -> ChallengeValidator.notEnabled(wanted.ca()));
        AccountKey account = new AcmeRules(
                        roster, key, authorities.addressOf(wanted.ca(), key.name()), acme, clock.instant())
                .requireProven(certificate, wanted, commission);
        boolean bound = acme.requireBinding() || !commission.caller().equals(account.callerName());
        if (bound) {
            // Only the service has seen the binding, so it could name another credential. That one's scope then holds.
            Credential credential = authorities
                    .credential(commission.caller())
                    .orElseThrow(() -> Problem.REFUSED.because("the account is not bound to a credential in force"));
            credential.requireMayUse(List.of(wanted.ca()), clock.instant());
            OrderRules.requireWithinScope(certificate, credential, commission.profile());
        }
        return new Asker(
                new Attribution(commission.caller(), Optional.of(service.name()), !bound),
                PolicyCheck.Role.SERVICE_FOR_REQUESTER);
    }

    private static void requireServicesWordCounts(PolicyCheck policy) {
        PolicyRule.PROOF.require(
                !policy.needsCallersProof(),
                "this CA needs the caller's own signature on an order, and a bearer token is none. Use 'coseal issue'.");
    }
}
