package io.coseal.wire.x509;

import java.util.Arrays;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.ocsp.ResponderID;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.ocsp.RevokedInfo;
import org.bouncycastle.asn1.ocsp.SingleResponse;
import org.bouncycastle.asn1.x500.X500Name;

/** Reads the signed part of an OCSP response, by RFC 6960 §4.2.1. */
final class OcspParser {
    private OcspParser() {}

    static ResponseData read(byte[] bytes) {
        ResponseData tbs = ResponseData.getInstance(Der.parse(bytes));
        X500Name name = tbs.getResponderID().getName();
        Der.require(tbs.getResponses().size() > 0, "an OCSP response says nothing");
        ExtensionValidator.require(tbs.getResponseExtensions());
        Der.requireOnly(
                bytes,
                name == null
                        ? new ResponderID(
                                new DEROctetString(tbs.getResponderID().getKeyHash()))
                        : new ResponderID(NameValidator.of(name)),
                TimeValidator.of(tbs.getProducedAt()),
                new DERSequence(Arrays.stream(tbs.getResponses().toArray())
                        .map(OcspParser::single)
                        .toArray(ASN1Encodable[]::new)),
                Der.explicit(1, tbs.getResponseExtensions()));
        return tbs;
    }

    /** Bouncy Castle encodes it from the fields that it read, and so without any stray one. */
    private static SingleResponse single(ASN1Encodable value) {
        SingleResponse single = SingleResponse.getInstance(value);
        TimeValidator.of(single.getThisUpdate());
        Optional.ofNullable(single.getNextUpdate()).ifPresent(TimeValidator::of);
        if (single.getCertStatus().getStatus() instanceof RevokedInfo revoked) {
            TimeValidator.of(revoked.getRevocationTime());
            Optional.ofNullable(revoked.getRevocationReason()).ifPresent(ExtensionValidator::reason);
        }
        ExtensionValidator.require(single.getSingleExtensions());
        return single;
    }
}
