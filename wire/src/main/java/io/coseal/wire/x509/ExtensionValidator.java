package io.coseal.wire.x509;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Null;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.PolicyQualifierId;
import org.bouncycastle.asn1.x509.PolicyQualifierInfo;
import org.bouncycastle.asn1.x509.UserNotice;
import org.jspecify.annotations.Nullable;

/**
 * Every extension holds DER, and a standard one exactly what RFC 5280 defines. A client that cannot parse an
 * extension may ignore it, and so read another certificate than the node did.
 */
final class ExtensionValidator {
    private static final int LONGEST_CRL_NUMBER = 20;
    private static final int UNUSED_REASON = 7;

    /** Each builds its value anew from what it read, which must then encode to the same bytes. */
    private static final Map<ASN1ObjectIdentifier, Function<Object, ASN1Encodable>> READERS = Map.ofEntries(
            Map.entry(Extension.basicConstraints, ExtensionValidator::basicConstraints),
            Map.entry(Extension.keyUsage, ExtensionValidator::keyUsage),
            Map.entry(Extension.extendedKeyUsage, value -> list(value, ASN1ObjectIdentifier::getInstance)),
            Map.entry(Extension.subjectKeyIdentifier, ExtensionValidator::keyIdentifier),
            Map.entry(Extension.authorityKeyIdentifier, ExtensionValidator::authorityKey),
            Map.entry(Extension.subjectAlternativeName, ExtensionValidator::names),
            Map.entry(Extension.issuerAlternativeName, value -> places(GeneralNames.getInstance(value))),
            Map.entry(Extension.authorityInfoAccess, value -> list(value, ExtensionValidator::access)),
            Map.entry(Extension.subjectInfoAccess, value -> list(value, ExtensionValidator::access)),
            Map.entry(Extension.cRLDistributionPoints, value -> list(value, ExtensionValidator::point)),
            Map.entry(Extension.freshestCRL, value -> list(value, ExtensionValidator::point)),
            Map.entry(Extension.certificatePolicies, ExtensionValidator::policies),
            Map.entry(Extension.policyMappings, value -> list(value, ExtensionValidator::mapping)),
            Map.entry(Extension.policyConstraints, value -> PolicyConstraints.getInstance(filled(value))),
            Map.entry(Extension.inhibitAnyPolicy, ExtensionValidator::count),
            Map.entry(Extension.nameConstraints, ExtensionValidator::nameConstraints),
            Map.entry(OCSPObjectIdentifiers.id_pkix_ocsp_nocheck, ASN1Null::getInstance),
            Map.entry(Extension.cRLNumber, ExtensionValidator::count),
            Map.entry(Extension.deltaCRLIndicator, ExtensionValidator::count),
            Map.entry(Extension.issuingDistributionPoint, ExtensionValidator::issuingPoint),
            Map.entry(Extension.reasonCode, value -> reason(CRLReason.getInstance(value))),
            Map.entry(Extension.invalidityDate, value -> TimeValidator.of(ASN1GeneralizedTime.getInstance(value))));

    private ExtensionValidator() {}

    /** Bouncy Castle has refused repeated extensions already. */
    static void require(@Nullable Extensions extensions) {
        if (extensions == null) {
            return;
        }
        Der.require(extensions.getExtensionOIDs().length > 0, "a list of extensions is empty");
        for (ASN1ObjectIdentifier oid : extensions.getExtensionOIDs()) {
            // A responder echoes the client's nonce, which some send bare.
            if (!oid.equals(OCSPObjectIdentifiers.id_pkix_ocsp_nonce)) {
                require(oid, extensions.getExtension(oid).getExtnValue().getOctets());
            }
        }
    }

    static CRLReason reason(CRLReason reason) {
        int code = reason.getValue().intValueExact();
        Der.require(code >= 0 && code <= CRLReason.aACompromise && code != UNUSED_REASON, "there is no such reason");
        return reason;
    }

    private static void require(ASN1ObjectIdentifier oid, byte[] value) {
        try {
            Der.parse(value, READERS.getOrDefault(oid, ASN1Encodable.class::cast));
        } catch (RuntimeException e) {
            throw Problem.INVALID.because(
                    "extension " + Text.brief(oid.getId()) + " is malformed"
                            + (e instanceof CosealException ? ": " + e.getMessage() : ""),
                    e);
        }
    }

    private static ASN1Encodable basicConstraints(Object value) {
        BasicConstraints read = BasicConstraints.getInstance(value);
        BigInteger length = read.getPathLenConstraint();
        Der.require(length == null || length.signum() >= 0, "the path length is negative");
        return length == null ? new BasicConstraints(read.isCA()) : new BasicConstraints(length.intValueExact());
    }

    private static ASN1Encodable keyUsage(Object value) {
        List<KeyUsageBit> usages = KeyUsageBit.in(KeyUsage.getInstance(value));
        Der.require(!usages.isEmpty(), "it has no usage");
        return KeyUsageBit.extension(usages);
    }

    private static ASN1OctetString keyIdentifier(Object value) {
        ASN1OctetString identifier = ASN1OctetString.getInstance(value);
        Der.require(identifier.getOctetsLength() > 0, "the key identifier is empty");
        return identifier;
    }

    private static ASN1Encodable authorityKey(Object value) {
        AuthorityKeyIdentifier read = AuthorityKeyIdentifier.getInstance(filled(value));
        Optional.ofNullable(read.getKeyIdentifierObject()).ifPresent(ExtensionValidator::keyIdentifier);

        return new AuthorityKeyIdentifier(
                read.getKeyIdentifierOctets(),
                optionalNames(read.getAuthorityCertIssuer()),
                read.getAuthorityCertSerialNumber());
    }

    private static ASN1Encodable names(Object value) {
        return NameValidator.of(GeneralNames.getInstance(value));
    }

    private static @Nullable GeneralNames optionalNames(@Nullable GeneralNames names) {
        return names == null ? null : places(names);
    }

    private static GeneralNames places(GeneralNames names) {
        Arrays.stream(names.getNames()).forEach(ExtensionValidator::place);
        return NameValidator.of(names);
    }

    /** A name that points elsewhere, and is not the subject's. */
    private static GeneralName place(GeneralName name) {
        GeneralName rebuilt = NameValidator.of(name);
        Der.require(
                name.getTagNo() != GeneralName.uniformResourceIdentifier
                        || NameSyntax.isLocator(GeneralNameText.of(name)),
                "an address is not an absolute URI");
        return rebuilt;
    }

    private static ASN1Encodable access(Object value) {
        AccessDescription read = AccessDescription.getInstance(value);
        return new AccessDescription(read.getAccessMethod(), place(read.getAccessLocation()));
    }

    private static ASN1Encodable point(Object value) {
        DistributionPoint read = DistributionPoint.getInstance(value);
        Der.require(read.getDistributionPoint() != null || read.getCRLIssuer() != null, "a point names no place");
        return new DistributionPoint(
                pointName(read.getDistributionPoint()), read.getReasons(), optionalNames(read.getCRLIssuer()));
    }

    /** A name relative to the issuer is refused: RFC 5280 advises against it, and few clients read it. */
    private static @Nullable DistributionPointName pointName(@Nullable DistributionPointName name) {
        return name == null ? null : new DistributionPointName(places((GeneralNames) name.getName()));
    }

    private static ASN1Encodable issuingPoint(Object value) {
        IssuingDistributionPoint read = IssuingDistributionPoint.getInstance(filled(value));
        return new IssuingDistributionPoint(
                pointName(read.getDistributionPoint()),
                read.onlyContainsUserCerts(),
                read.onlyContainsCACerts(),
                read.getOnlySomeReasons(),
                read.isIndirectCRL(),
                read.onlyContainsAttributeCerts());
    }

    private static ASN1Encodable policies(Object value) {
        Set<String> seen = new HashSet<>();
        return list(value, each -> {
            PolicyInformation read = PolicyInformation.getInstance(each);
            Der.require(seen.add(read.getPolicyIdentifier().getId()), "a policy appears twice");
            return read.getPolicyQualifiers() == null
                    ? read
                    : new PolicyInformation(
                            read.getPolicyIdentifier(),
                            list(read.getPolicyQualifiers(), ExtensionValidator::qualifier));
        });
    }

    private static ASN1Encodable qualifier(Object value) {
        PolicyQualifierInfo read = PolicyQualifierInfo.getInstance(value);
        ASN1ObjectIdentifier kind = read.getPolicyQualifierId();
        if (kind.equals(PolicyQualifierId.id_qt_cps)) {
            place(new GeneralName(
                    GeneralName.uniformResourceIdentifier, ASN1IA5String.getInstance(read.getQualifier())));
        }
        return kind.equals(PolicyQualifierId.id_qt_unotice)
                ? new PolicyQualifierInfo(kind, UserNotice.getInstance(read.getQualifier()))
                : read;
    }

    private static ASN1Encodable mapping(Object value) {
        ASN1Sequence pair = list(value, ASN1ObjectIdentifier::getInstance);
        Der.require(pair.size() == 2, "a mapping is a pair of policies");
        return pair;
    }

    private static ASN1Encodable nameConstraints(Object value) {
        NameConstraints read = NameConstraints.getInstance(filled(value));
        return new NameConstraints(subtrees(read.getPermittedSubtrees()), subtrees(read.getExcludedSubtrees()));
    }

    private static GeneralSubtree @Nullable [] subtrees(GeneralSubtree @Nullable [] subtrees) {
        if (subtrees == null) {
            return null;
        }

        return Arrays.stream(subtrees)
                .map(each -> new GeneralSubtree(NameValidator.subtree(each.getBase())))
                .toArray(GeneralSubtree[]::new);
    }

    private static ASN1Encodable count(Object value) {
        ASN1Integer number = ASN1Integer.getInstance(value);
        Der.require(
                number.getValue().signum() >= 0 && number.getValue().toByteArray().length <= LONGEST_CRL_NUMBER,
                "the number is negative, or has over " + LONGEST_CRL_NUMBER + " octets");
        return number;
    }

    private static ASN1Sequence list(Object value, Function<Object, ASN1Encodable> reader) {
        return new DERSequence(
                Arrays.stream(filled(value).toArray()).map(reader).toArray(ASN1Encodable[]::new));
    }

    private static ASN1Sequence filled(Object value) {
        ASN1Sequence sequence = ASN1Sequence.getInstance(value);
        Der.require(sequence.size() > 0, "a sequence is empty");
        return sequence;
    }
}
