package io.coseal.node.policy;

import static java.util.stream.Collectors.toSet;

import io.coseal.wire.Text;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.ToBeSigned;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.PolicyQualifierId;
import org.bouncycastle.asn1.x509.PolicyQualifierInfo;
import org.jspecify.annotations.Nullable;

/** Which certificate policies a certificate may claim, and where a certificate or a CRL may send its reader. */
final class OidAndUrlRules {
    static final OidAndUrlRules NONE = new OidAndUrlRules(Restrictions.NONE);

    private final Set<String> policyOids;
    private final Set<String> urls;

    OidAndUrlRules(Restrictions restrictions) {
        policyOids = Set.copyOf(restrictions.policyOids());
        urls = Set.copyOf(restrictions.urls());
    }

    /** @param serial of a certificate, whose CRL may be its own partition of a permitted one */
    void check(@Nullable Extensions extensions, String serial) {
        members(extensions, Extension.certificatePolicies)
                .map(PolicyInformation::getInstance)
                .forEach(this::checkPolicy);
        Stream.of(Extension.authorityInfoAccess, Extension.subjectInfoAccess)
                .flatMap(oid -> members(extensions, oid))
                .forEach(access ->
                        checkPlace(AccessDescription.getInstance(access).getAccessLocation()));
        Stream.of(Extension.cRLDistributionPoints, Extension.freshestCRL)
                .flatMap(oid -> members(extensions, oid))
                .forEach(point -> checkPoint(DistributionPoint.getInstance(point), serial));
    }

    static Set<String> policyOidsIn(Extensions extensions) {
        return members(extensions, Extension.certificatePolicies)
                .map(policy -> PolicyInformation.getInstance(policy)
                        .getPolicyIdentifier()
                        .getId())
                .collect(toSet());
    }

    /** For all reasons, and from the certificate's own issuer. */
    static boolean hasOnlyCrlUrl(ToBeSigned.Cert certificate, String url) {
        List<DistributionPoint> points = members(certificate.tbs().getExtensions(), Extension.cRLDistributionPoints)
                .map(DistributionPoint::getInstance)
                .toList();
        return points.size() == 1
                && points.get(0).getReasons() == null
                && points.get(0).getCRLIssuer() == null
                && points.get(0).getDistributionPoint() != null
                && points.get(0).getDistributionPoint().getName() instanceof GeneralNames places
                && Stream.of(places.getNames())
                        .map(place -> unpartitioned(place, certificate.serial()))
                        .toList()
                        .equals(List.of(uri(url)));
    }

    private static GeneralName unpartitioned(GeneralName place, String serial) {
        return place.getTagNo() == GeneralName.uniformResourceIdentifier
                ? uri(CrlPartitions.withoutMarker(GeneralNameText.of(place), serial))
                : place;
    }

    private static GeneralName uri(String url) {
        return new GeneralName(GeneralName.uniformResourceIdentifier, url);
    }

    private void checkPolicy(PolicyInformation policy) {
        String oid = policy.getPolicyIdentifier().getId();
        PolicyRule.POLICY_OIDS.require(
                policyOids.contains(PermittedNames.WILDCARD) || policyOids.contains(oid),
                "the certificate policy " + Text.brief(oid) + " is not allowed");
        Stream.ofNullable(policy.getPolicyQualifiers())
                .flatMap(all -> Arrays.stream(all.toArray()))
                .map(PolicyQualifierInfo::getInstance)
                .filter(qualifier -> qualifier.getPolicyQualifierId().equals(PolicyQualifierId.id_qt_cps))
                .forEach(qualifier ->
                        checkPlace(new GeneralName(GeneralName.uniformResourceIdentifier, qualifier.getQualifier())));
    }

    private void checkPoint(DistributionPoint point, String serial) {
        PolicyRule.URLS.require(
                urls.contains(PermittedNames.WILDCARD) || point.getCRLIssuer() == null,
                "a certificate may not name another issuer of its CRLs");
        Stream.ofNullable(point.getDistributionPoint())
                .flatMap(name ->
                        Arrays.stream(GeneralNames.getInstance(name.getName()).getNames()))
                .forEach(place -> checkPlace(unpartitioned(place, serial)));
    }

    private void checkPlace(GeneralName place) {
        String text = GeneralNameText.of(place);
        PolicyRule.URLS.require(
                urls.contains(PermittedNames.WILDCARD)
                        || (place.getTagNo() == GeneralName.uniformResourceIdentifier && urls.contains(text)),
                "the address " + Text.brief(text) + " is not allowed");
    }

    private static Stream<ASN1Encodable> members(@Nullable Extensions extensions, ASN1ObjectIdentifier oid) {
        return Der.extension(extensions, oid, ASN1Sequence::getInstance).stream()
                .flatMap(all -> Arrays.stream(all.toArray()));
    }
}
