package io.coseal.node.policy;

import static java.util.stream.Collectors.toSet;

import io.coseal.node.acme.AccountKey;
import io.coseal.node.acme.Finalization;
import io.coseal.node.acme.Jws;
import io.coseal.node.acme.OrderId;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.AcmeProof;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Invariant "nodes check the proof": holds a certificate against what an ACME account signed, and what nodes saw.
 *
 * @param key the CA's, whose holders are the nodes that count
 * @param address the name of that key's generation in URLs
 */
public record AcmeRules(Roster roster, KeyRecord key, String address, AcmePolicy policy, Instant now) {
    /** Gives the account's key. */
    public AccountKey requireProven(ToBeSigned.Cert certificate, Finalization wanted, Commission commission) {
        AcmeProof proof = commission.acme().orElseThrow();
        List<AccountKey> keys = keysOf(proof);
        AccountKey current = keys.get(keys.size() - 1);
        PolicyRule.PROOF.require(wanted.jws().isSignedBy(current), "the account did not sign the request to finalize");
        Statement.requireUnexpired("ACME order", wanted.order().expires(), OrderId.LIFETIME, now);
        Set<Identifier> names = Identifier.allOf(certificate.alternativeNames());
        OrderRules.requireSame(wanted.key().equals(certificate.tbs().getSubjectPublicKeyInfo()), "key");
        OrderRules.requireSame(!names.isEmpty() && names.equals(wanted.identifiers()), "alternative names");
        OrderRules.requireSame(certificate.tbs().getSubject().size() == 0, "subject");
        OrderRules.requireSame(!certificate.notBefore().isAfter(now.plus(Statement.CLOCK_SKEW)), "start");
        ProfileTerms terms = policy.termsAt(address);
        PolicyRule.PROOF.require(
                terms.name().equals(commission.profile())
                        && !certificate.mayAnswerOcsp()
                        && OrderRules.fits(certificate, terms, terms.days()),
                "the certificate is not of profile " + terms.name()
                        + " as it stood when ACME was enabled. Run 'coseal acme enable' again.");
        Set<String> thumbprints = keys.stream().map(AccountKey::thumbprint).collect(toSet());
        Set<Identifier> proven = proof.validations().stream()
                .flatMap(signed -> provenBy(signed, wanted.ca(), thumbprints).stream())
                .collect(toSet());
        for (Identifier name : names) {
            PolicyRule.PROOF.require(
                    proven.contains(name),
                    "fewer than " + witnessesNeeded(key) + " of the key's nodes have seen this account prove "
                            + name.value() + " in the last hour, under today's ACME policy. Make a new order.");
        }
        return current;
    }

    /** Enough to include an honest one. */
    public static int witnessesNeeded(KeyRecord key) {
        return key.spec().tolerance() + 1;
    }

    /** For the service, so that no client sets up a challenge for a name that the nodes would refuse. */
    public static void requireAllowed(Identifier name, Policy policy, Optional<Credential> scope) {
        new NameRules(policy.permittedNames(), policy.restrictions().excludedNames(), false)
                .check(name.toGeneralName());
        scope.ifPresent(credential -> new NameRules(credential.permittedNames(), credential.excludedNames(), false)
                .check(name.toGeneralName()));
    }

    /** RFC 8555 §7.3.5: what a key has proved passes to the one that it names as its successor. */
    private static List<AccountKey> keysOf(AcmeProof proof) {
        List<AccountKey> keys = new ArrayList<>(List.of(AccountKey.parse(proof.firstKey())));
        for (String change : proof.keyChanges()) {
            Jws outer = Jws.parse(change);
            PolicyRule.PROOF.require(
                    outer.isSignedBy(keys.get(keys.size() - 1)), "the account did not sign its key change");
            keys.add(Jws.parseFlattened(outer.payload()).embeddedKey());
        }
        return keys;
    }

    private Optional<Identifier> provenBy(Signed signed, String ca, Set<String> thumbprints) {
        Statement.Validation seen = roster.read(signed, Statement.Validation.class);
        boolean counts = seen.ca().equals(ca)
                && seen.policyDigest().equals(policy.digest())
                && thumbprints.contains(seen.challenge().thumbprint())
                && !seen.expires().isBefore(now)
                && roster.nodesThatSigned(signed).stream()
                                .filter(key.nodes()::contains)
                                .count()
                        >= witnessesNeeded(key);
        return Optional.of(seen.challenge().identifier()).filter(any -> counts);
    }
}
