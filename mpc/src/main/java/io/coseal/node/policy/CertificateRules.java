package io.coseal.node.policy;

import io.coseal.wire.Text;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** What a policy allows in a certificate that is not a CA's. */
final class CertificateRules {
    /** Extensions that are checked here, or that give their holder no power. */
    private static final Set<ASN1ObjectIdentifier> STANDARD_EXTENSIONS = Set.of(
            Extension.basicConstraints,
            Extension.keyUsage,
            Extension.extendedKeyUsage,
            Extension.subjectAlternativeName,
            Extension.subjectKeyIdentifier,
            Extension.authorityKeyIdentifier,
            Extension.authorityInfoAccess,
            Extension.cRLDistributionPoints,
            Extension.certificatePolicies);

    private final Policy policy;
    private final NameRules names;
    private final boolean respondersForRequesters;

    CertificateRules(Policy policy, Restrictions restrictions) {
        this.policy = policy;
        names = new NameRules(policy.permittedNames(), restrictions.excludedNames(), restrictions.directoryNames());
        respondersForRequesters = restrictions.respondersForRequesters();
    }

    void check(ToBeSigned.Cert certificate, PolicyCheck.Role asker, Instant now) {
        TBSCertificate tbs = certificate.tbs();
        checkKey(tbs.getSubjectPublicKeyInfo());
        checkUsages(certificate.usages());
        checkPurposes(certificate.purposes());
        boolean responder = certificate.purposes().contains(KeyPurposeId.id_kp_OCSPSigning);

        PolicyRule.RESPONDERS.require(
                respondersForRequesters || asker.mayHaveResponders() || !certificate.mayAnswerOcsp(),
                "only the service and administrators may have a certificate that can sign OCSP responses");

        PolicyRule.VALIDITY.requirePeriod(
                tbs.getStartDate().getDate(), tbs.getEndDate().getDate(), policy.longestValidityDays(), now);
        if (responder) {
            // Such a certificate can vouch for every other, and is never checked for revocation itself.
            PolicyRule.RESPONDER_VALIDITY.require(
                    policy.longestResponderDays() > 0, "no OCSP responder may be certified");
            PolicyRule.RESPONDER_VALIDITY.requirePeriod(
                    tbs.getStartDate().getDate(), tbs.getEndDate().getDate(), policy.longestResponderDays(), now);
        }

        names.check(certificate);
        for (ASN1ObjectIdentifier oid : tbs.getExtensions().getExtensionOIDs()) {
            PolicyRule.EXTENSIONS.require(
                    STANDARD_EXTENSIONS.contains(oid)
                            || (responder && oid.equals(OCSPObjectIdentifiers.id_pkix_ocsp_nocheck))
                            || policy.otherExtensions().contains(oid.getId()),
                    "extension " + Text.brief(oid.getId()) + " is not allowed");
        }
    }

    private void checkKey(SubjectPublicKeyInfo key) {
        Optional<KeyType> type = KeyType.of(key);
        PolicyRule.KEY_TYPES.require(
                type.filter(policy.keyTypes()::contains).isPresent(),
                "a key of type " + type.map(KeyType::toString).orElse(Text.brief(KeyType.oidOf(key)))
                        + " is not allowed");
        KeyType.rsaBits(key)
                .ifPresent(bits -> PolicyRule.RSA_BITS.require(
                        bits >= policy.smallestRsaBits(),
                        "the RSA key has " + bits + " bits, under " + policy.smallestRsaBits()));
    }

    private void checkUsages(List<KeyUsageBit> usages) {
        PolicyRule.KEY_USAGES.require(
                !usages.isEmpty(), "a certificate with no key usage would be good for all of them");
        usages.forEach(
                usage -> PolicyRule.KEY_USAGES.require(policy.keyUsages().contains(usage), usage + " is not allowed"));
    }

    private void checkPurposes(List<KeyPurposeId> purposes) {
        List<KeyPurposeId> allowed =
                policy.extendedKeyUsages().stream().map(KeyPurposes::oid).toList();
        for (KeyPurposeId purpose : purposes) {
            PolicyRule.EXTENDED_KEY_USAGES.require(
                    allowed.contains(purpose),
                    "the purpose " + Text.brief(KeyPurposes.name(purpose)) + " is not allowed");
        }
    }
}
