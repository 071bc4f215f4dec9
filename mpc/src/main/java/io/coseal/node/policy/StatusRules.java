package io.coseal.node.policy;

import io.coseal.wire.Bytes;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.ocsp.CertID;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.ocsp.SingleResponse;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.bouncycastle.asn1.x509.Time;

/** What a policy allows in a CRL or an OCSP response. Either must speak only of this CA's own certificates. */
final class StatusRules {
    private static final Map<ASN1ObjectIdentifier, String> DIGESTS = Map.of(
            OIWObjectIdentifiers.idSHA1, "SHA-1",
            NISTObjectIdentifiers.id_sha256, "SHA-256",
            NISTObjectIdentifiers.id_sha384, "SHA-384",
            NISTObjectIdentifiers.id_sha512, "SHA-512");

    private final Policy policy;
    private final byte[] keyBits;
    private final Instant now;

    StatusRules(Policy policy, SubjectPublicKeyInfo key, Instant now) {
        this.now = now;
        this.policy = policy;
        this.keyBits = key.getPublicKeyData().getBytes();
    }

    /** {@link CrlEntries} has refused entries that name another issuer. */
    void check(ToBeSigned.Crl whole) {
        TBSCertList crl = whole.head();
        PolicyRule.STATUS_VALIDITY.require(crl.getNextUpdate() != null, "a CRL must say when the next is due");
        PolicyRule.STATUS_VALIDITY.requirePeriod(
                crl.getThisUpdate().getDate(), crl.getNextUpdate().getDate(), policy.longestStatusDays(), now);
        PolicyRule.FORMAT.require(whole.number().isPresent(), "a CRL must have a number");
        Der.extension(crl.getExtensions(), Extension.issuingDistributionPoint, IssuingDistributionPoint::getInstance)
                .ifPresent(point -> PolicyRule.FORMAT.require(!point.isIndirectCRL(), "an indirect CRL is not signed"));
    }

    void check(ResponseData response) {
        byte[] responderKey = response.getResponderID().getKeyHash();
        PolicyRule.ISSUER.require(
                responderKey == null || isOwnKey(OIWObjectIdentifiers.idSHA1, responderKey),
                "the responder is not this key");
        for (ASN1Encodable each : response.getResponses()) {
            SingleResponse single = SingleResponse.getInstance(each);
            CertID id = single.getCertID();
            // A responder says "unknown" of other CAs' certificates, which vouches for nothing.
            boolean unknown = single.getCertStatus().getTagNo() == 2;
            byte[] keyHash = id.getIssuerKeyHash().getOctets();
            boolean own = unknown || isOwnKey(id.getHashAlgorithm().getAlgorithm(), keyHash);
            PolicyRule.ISSUER.require(own, "the response is about another CA's certificate");
            // Some clients accept such a response for ever. Only "good" is worth keeping for later.
            PolicyRule.OPEN_ENDED_OCSP.require(
                    policy.openEndedOcsp()
                            || single.getNextUpdate() != null
                            || single.getCertStatus().getTagNo() != 0,
                    "a response that says \"good\" must have a nextUpdate");
            Date from = date(single.getThisUpdate());
            Date until = single.getNextUpdate() == null ? from : date(single.getNextUpdate());
            PolicyRule.STATUS_VALIDITY.requirePeriod(from, until, policy.longestStatusDays(), now);
        }
    }

    private boolean isOwnKey(ASN1ObjectIdentifier digest, byte[] hash) {
        return DIGESTS.containsKey(digest)
                && Bytes.digestOf(DIGESTS.get(digest), keyBits).equals(Bytes.of(hash));
    }

    private static Date date(ASN1GeneralizedTime time) {
        return new Time(time).getDate();
    }
}
