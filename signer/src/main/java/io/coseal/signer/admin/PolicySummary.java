package io.coseal.signer.admin;

import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.NameKind;
import io.coseal.wire.Text;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.KeyPurposes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.cert.X509CertificateHolder;

/** What a policy allows, and what it leaves open that its administrators may think closed. */
public final class PolicySummary {
    private static final String LISTS = "DNS %s, IP %s, email %s, URI %s, subjects %s";

    private PolicySummary() {}

    /** @throws CosealException if it has a rule that cannot be shown, so that no one approves it unseen */
    static List<String> of(Policy policy) {
        Restrictions rules = policy.restrictions();
        List<String> names = of(policy.permittedNames(), rules.excludedNames());
        return List.of(
                "Signs as: " + policy.issuer(),
                "For these requesters (* is any), and administrators: " + policy.requesters(),
                rules.needsCallersProof()
                        ? "A certificate needs its caller's own signature"
                        : "The service's word is enough for a certificate",
                names.get(0),
                names.get(1),
                "Directory names as alternative names: " + (rules.directoryNames() ? "as for subjects" : "none"),
                "Certificate policies (* is any): " + rules.policyOids(),
                "Issuer, OCSP and CRL addresses (* is any): " + rules.urls(),
                rules.exemptService()
                        ? "The service itself may use any certificate policy and any address"
                        : "The service is held to those policies and addresses too",
                "OCSP responders are certified for "
                        + (rules.respondersForRequesters() ? "any requester" : "only the service and administrators"),
                "Longest validity in days: certificates %d, OCSP responders %d, CRLs and OCSP responses %d"
                        .formatted(
                                policy.longestValidityDays(),
                                policy.longestResponderDays(),
                                policy.longestStatusDays()),
                "OCSP responses " + (policy.openEndedOcsp() ? "may lack" : "must have") + " an end",
                "Keys: %s, RSA from %d bits".formatted(policy.keyTypes(), policy.smallestRsaBits()),
                "Usages: %s, for %s".formatted(policy.keyUsages(), policy.extendedKeyUsages()),
                "Other extensions: " + policy.otherExtensions(),
                "At most " + policy.signaturesPerMinute() + " signatures a minute");
    }

    /** A line for each. */
    static List<String> of(PermittedNames names, ExcludedNames excluded) {
        String exclusions =
                LISTS.formatted(excluded.dns(), excluded.ip(), excluded.email(), excluded.uri(), excluded.subjects());
        return List.of(
                "Permitted names (* is any): "
                        + LISTS.formatted(names.dns(), names.ip(), names.mailboxes(), names.uri(), names.subjects())
                        + (names.other() ? ", and other kinds" : ", no other kinds"),
                "Excluded names: " + (excluded.equals(ExcludedNames.NONE) ? "none" : exclusions));
    }

    /** @param chain of the CA that has the key; empty if there is none here */
    public static List<String> warnings(Policy policy, List<X509CertificateHolder> chain) {
        Restrictions rules = policy.restrictions();
        List<String> warnings = new ArrayList<>();
        List<String> open = openKinds(policy.permittedNames());
        if (!open.isEmpty()) {
            warnings.add("\"permittedNames\" lists some names, but leaves these kinds open: " + String.join(", ", open)
                    + ". Close a list with [], and \"other\" with false.");
        }
        if (rules.directoryNames() && limitsNamesButNotSubjects(policy.permittedNames())) {
            warnings.add("an alternative name may be any directory name. Set \"directoryNames\" to false.");
        }
        ChainConstraints constraints = ChainConstraints.of(chain);
        for (NameKind kind : NameKind.values()) {
            List<String> missing = constraints.missingFrom(policy, kind);
            if (!missing.isEmpty()) {
                warnings.add(
                        "the CA's chain excludes %s, but the policy does not. Add that to \"%s\" in \"excludedNames\"."
                                .formatted(missing, kind));
            }
        }
        if (rules.policyOids().contains(PermittedNames.WILDCARD)) {
            warnings.add("a certificate may claim any policy OID. List the allowed ones in \"policyOids\".");
        }
        if (rules.urls().contains(PermittedNames.WILDCARD)) {
            warnings.add("a certificate may give any issuer, OCSP or CRL address. List the allowed ones in \"urls\".");
        }
        if (rules.respondersForRequesters() && allowsResponders(policy)) {
            warnings.add("any requester may have an OCSP responder certified, which can answer for every certificate."
                    + " Set \"respondersForRequesters\" to false.");
        }
        return warnings.stream().map(Text::printable).toList();
    }

    /** Empty too for a policy that limits no names at all, which misleads no one. */
    private static List<String> openKinds(PermittedNames names) {
        Predicate<NameKind> open = kind -> kind.in(names).contains(PermittedNames.WILDCARD);
        if (Stream.of(NameKind.values()).allMatch(open)) {
            return List.of();
        }
        Stream<NameKind> kinds = Stream.of(NameKind.values()).filter(open.and(kind -> kind != NameKind.SUBJECTS));
        return Stream.concat(kinds.map(NameKind::toString), Stream.of("other").filter(kind -> names.other()))
                .toList();
    }

    private static boolean limitsNamesButNotSubjects(PermittedNames names) {
        return names.subjects().contains(PermittedNames.WILDCARD)
                && !Stream.of(NameKind.values()).allMatch(kind -> kind.in(names).contains(PermittedNames.WILDCARD));
    }

    private static boolean allowsResponders(Policy policy) {
        return policy.extendedKeyUsages().stream()
                .map(KeyPurposes::oid)
                .anyMatch(purpose -> purpose.equals(KeyPurposeId.anyExtendedKeyUsage)
                        || (purpose.equals(KeyPurposeId.id_kp_OCSPSigning) && policy.longestResponderDays() > 0));
    }
}
