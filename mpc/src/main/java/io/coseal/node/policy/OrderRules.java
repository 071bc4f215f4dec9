package io.coseal.node.policy;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** Invariant "nodes check the proof": holds a certificate against its caller's order, and against a credential's scope. */
public final class OrderRules {
    private OrderRules() {}

    /**
     * @param cas the names of the key's CA
     * @param holdToTerms false while the service's own profiles count, which the caller's copy may lag behind
     */
    public static void requireOrdered(
            ToBeSigned.Cert certificate,
            CertificateOrder order,
            List<String> cas,
            String profile,
            boolean holdToTerms,
            Instant now) {
        Statement.requireUnexpired("order", order.expires(), Statement.LONGEST_ORDER, now);
        TBSCertificate tbs = certificate.tbs();
        requireSame(cas.contains(order.ca()), "CA");
        requireSame(order.profile().equals(profile), "profile");
        requireSame(order.publicKeyDigest().equals(Bytes.digestOf(Der.encode(tbs.getSubjectPublicKeyInfo()))), "key");
        requireSame(order.subject().equals(Bytes.of(Der.encode(tbs.getSubject()))), "subject");
        requireSame(hasJustTheNames(certificate, order), "alternative names");
        requireSame(!certificate.notBefore().isAfter(now.plus(Statement.CLOCK_SKEW)), "start");
        requireSame(order.days().map(days -> lastsAtMost(certificate, days)).orElse(true), "validity");
        requireSame(
                order.seconds().map(seconds -> endsWithin(certificate, seconds)).orElse(true), "validity");
        if (holdToTerms) {
            ProfileTerms terms = order.terms()
                    .orElseThrow(() -> PolicyRule.PROOF.broken("the order does not say what profile " + profile
                            + " stands for. Add the profile to the caller's profiles.json."));
            PolicyRule.PROOF.require(
                    fits(certificate, terms, order.days().orElse(terms.days())),
                    "the certificate is not of profile " + profile
                            + " as the caller knows it. Compare the caller's profiles.json with the service's.");
        }
    }

    public static void requireWithinScope(ToBeSigned.Cert certificate, Credential credential, String profile) {
        if (certificate.mayAnswerOcsp()) {
            throw credential.refusal("gets no certificate that can sign OCSP responses");
        }
        List<ProfileTerms> allowed = credential.profiles();
        if (!allowed.isEmpty()
                && allowed.stream()
                        .noneMatch(terms -> terms.name().equals(profile) && fits(certificate, terms, terms.days()))) {
            throw credential.refusal("is only for these profiles, as they stood when it was approved: "
                    + allowed.stream()
                            .map(terms -> terms.name() + " (" + terms.days() + " days)")
                            .collect(joining(", ")));
        }
        try {
            PermittedNames names = credential.permittedNames();
            new NameRules(names, credential.excludedNames(), names.leaveRoomForDirectoryNames()).check(certificate);
        } catch (CosealException e) {
            throw e.in("outside the scope of credential " + credential.name());
        }
    }

    /** The CA may repeat the subject's host or mailbox as an alternative name. */
    private static boolean hasJustTheNames(ToBeSigned.Cert certificate, CertificateOrder order) {
        Set<GeneralName> ordered = Set.copyOf(List.of(
                Der.parse(order.names().toArray(), GeneralNames::getInstance).getNames()));
        X500Name subject = certificate.tbs().getSubject();
        Stream<GeneralName> hosts = ordered.isEmpty() ? Names.hostsIn(subject).stream() : Stream.empty();
        Set<GeneralName> allowed = Stream.of(ordered.stream(), hosts, Names.mailboxesIn(subject).stream())
                .flatMap(names -> names)
                .collect(toSet());
        Set<GeneralName> given = Set.copyOf(certificate.alternativeNames());
        return given.containsAll(ordered) && allowed.containsAll(given);
    }

    static boolean fits(ToBeSigned.Cert certificate, ProfileTerms terms, int days) {
        Extensions extensions = certificate.tbs().getExtensions();
        List<KeyPurposeId> purposes = terms.extendedKeyUsages().isEmpty()
                ? List.of(KeyPurposeId.anyExtendedKeyUsage)
                : terms.extendedKeyUsages().stream().map(KeyPurposes::oid).toList();
        return lastsAtMost(certificate, days)
                && terms.keyUsages().containsAll(certificate.usages())
                && Set.copyOf(purposes).equals(Set.copyOf(certificate.purposes()))
                && Set.copyOf(terms.policyOids()).equals(OidAndUrlRules.policyOidsIn(extensions))
                && terms.crlUrl()
                        .map(url -> OidAndUrlRules.hasOnlyCrlUrl(certificate, url))
                        .orElse(true);
    }

    /** It starts a minute in the past, and is no shorter for that. */
    private static boolean endsWithin(ToBeSigned.Cert certificate, long seconds) {
        return Duration.between(certificate.notBefore(), certificate.notAfter())
                        .minusMinutes(1)
                        .toSeconds()
                <= seconds;
    }

    private static boolean lastsAtMost(ToBeSigned.Cert certificate, int days) {
        return Duration.between(certificate.notBefore(), certificate.notAfter()).compareTo(Duration.ofDays(days)) <= 0;
    }

    static void requireSame(boolean condition, String what) {
        PolicyRule.PROOF.require(condition, "the certificate differs from the caller's order in its " + what);
    }
}
