package io.coseal.wire.x509;

import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Set;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** Reads the signed part of a certificate or of a request, which must hold nothing but what is checked here. */
final class CertificateParser {
    private static final int LONGEST_SERIAL = 20;

    private CertificateParser() {}

    static TBSCertificate certificate(byte[] bytes) {
        TBSCertificate tbs = TBSCertificate.getInstance(Der.parse(bytes));
        Der.require(tbs.getVersionNumber() == 3, "only version 3 certificates are signed");
        BigInteger serial = tbs.getSerialNumber().getValue();
        Der.require(
                serial.signum() > 0 && serial.toByteArray().length <= LONGEST_SERIAL,
                "a serial is positive, in at most " + LONGEST_SERIAL + " octets");
        Der.require(KeyValidator.isSound(tbs.getSubjectPublicKeyInfo()), "the subject's key is malformed");
        ExtensionValidator.require(tbs.getExtensions());
        Extension names = Extensions.getExtension(tbs.getExtensions(), Extension.subjectAlternativeName);
        Der.require(
                tbs.getSubject().size() > 0 || (names != null && names.isCritical()),
                "a certificate with no subject needs critical alternative names");
        // Unique identifiers are left out, as RFC 5280 §4.1.2.8 forbids them.
        Der.requireOnly(
                bytes,
                Der.explicit(0, tbs.getVersion()),
                tbs.getSerialNumber(),
                tbs.getSignature(),
                NameValidator.of(tbs.getIssuer()),
                new DERSequence(TimeValidator.of(tbs.getStartDate()), TimeValidator.of(tbs.getEndDate())),
                NameValidator.subject(tbs.getSubject()),
                tbs.getSubjectPublicKeyInfo(),
                Der.explicit(3, tbs.getExtensions()));
        return tbs;
    }

    static CertificationRequestInfo request(byte[] bytes) {
        CertificationRequestInfo tbs = CertificationRequestInfo.getInstance(Der.parse(bytes));
        ASN1Set attributes = tbs.getAttributes();
        Der.require(
                attributes == null || attributes.size() <= DerLimits.LARGEST_SET,
                "a request has over " + DerLimits.LARGEST_SET + " attributes");
        Der.requireOnly(
                bytes,
                new ASN1Integer(0),
                NameValidator.of(tbs.getSubject()),
                tbs.getSubjectPublicKeyInfo(),
                attributes == null ? null : new DERTaggedObject(false, 0, attributes));
        return tbs;
    }
}
