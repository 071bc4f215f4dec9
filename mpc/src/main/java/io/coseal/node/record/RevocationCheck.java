package io.coseal.node.record;

import io.coseal.node.acme.AccountKey;
import io.coseal.node.audit.Attribution;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Who may have a node store a revocation, and in whose name it is logged. */
record RevocationCheck(EntryCheck entries, SerialIndex serials, AuthorityIndex authorities, Clock clock) {
    /** For those that a caller waits for. A credential may revoke only its own certificates, and release none. */
    Attribution authorize(Entry.Stated entry, Fact.Revocations fact, Optional<Signed> order) {
        List<String> cas = authorities.casOf(fact.key());
        String name = fact.caller().orElseThrow(() -> Problem.REFUSED.because("the revocation names no caller"));
        // An ACME client's revocation rests on the service's word, as does one with a bearer token.
        boolean byAcme = order.isEmpty()
                && AccountKey.isCallerName(name)
                && cas.stream().anyMatch(ca -> authorities.acmePolicy(ca).isPresent());
        Caller caller = byAcme
                ? new Caller(new Attribution(name, Optional.of(serviceOf(entry)), false), false, Optional.empty())
                : Caller.identify(name, order, serviceOf(entry), cas, authorities, clock.instant());
        order.map(signed -> authorities.roster().read(signed, Statement.RevocationOrder.class))
                .ifPresent(asked -> {
                    Statement.requireUnexpired("order", asked.expires(), Statement.LONGEST_ORDER, clock.instant());
                    if (!cas.contains(asked.ca())
                            || !asked.serials()
                                    .equals(fact.entries().stream()
                                            .map(Revocation::serial)
                                            .toList())
                            || !fact.entries().stream()
                                    .allMatch(each -> each.reason() == asked.reason()
                                            && each.invalidSince().equals(asked.invalidSince()))) {
                        throw Problem.REFUSED.because(name + " ordered another revocation");
                    }
                });
        fact.entries().forEach(revocation -> requireMayRevoke(caller, fact.key(), revocation));
        return caller.attribution();
    }
    /** Of an approved revocation, the caller is the administrator who signed first. */
    Attribution claimedIn(Entry.Stated entry, Fact.Revocations fact) {
        Optional<String> service = Optional.of(serviceOf(entry));
        return fact.approval()
                .map(Approval::proposal)
                .flatMap(approval -> approval.endorsements().stream()
                        .map(Signed.Endorsement::signer)
                        .filter(authorities.roster().pastApproversOf(approval)::contains)
                        .findFirst())
                .map(name -> new Attribution(name, service, true))
                .or(() -> fact.caller().map(name -> new Attribution(name, service, false)))
                .orElse(Attribution.direct(serviceOf(entry)));
    }

    /** The service's word is enough for any but a CA's certificate. A node could not stop it from saying so over OCSP. */
    void requireApprovedIfForCa(Fact.Revocations fact) {

        for (Revocation revocation : fact.entries()) {
            if (serials.find(fact.key(), revocation.serial()).stream()
                            .anyMatch(known -> known.forCa() && !entries.isApproved(fact, known.id()))
                    && serials.revocation(fact.key(), revocation.serial())
                            .filter(held -> held.reason().isFinal())
                            .isEmpty()
                    && authorities.needsQuorumToRevoke(revocation.serial())) {
                throw EntryCheck.needsQuorum(revocation.serial());
            }
        }
    }

    private void requireMayRevoke(Caller caller, String key, Revocation revocation) {
        List<SerialIndex.Known> known = serials.find(key, revocation.serial());
        if (!caller.administrator() && known.isEmpty()) {
            throw Problem.CONFLICT.because("it knows of no certificate " + revocation.serial());
        }
        for (SerialIndex.Known certificate : known) {
            caller.credential()
                    .ifPresent(credential -> credential.requireMayRevoke(certificate.caller(), revocation.reason()));
            if (certificate.forCa() && !caller.administrator()) {
                throw Problem.REFUSED.because("only an administrator can revoke a CA's certificate");
            }
        }
    }

    private static String serviceOf(Entry.Stated entry) {
        return entry.signed().endorsements().get(0).signer();
    }
}
