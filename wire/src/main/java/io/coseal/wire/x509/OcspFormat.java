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
final class OcspFormat {
    private OcspFormat() {}

    static ResponseData read(byte[] bytes) {
        ResponseData tbs = ResponseData.getInstance(Der.parse(bytes));
        X500Name name = tbs.getResponderID().getName();
        Der.require(tbs.getResponses().size() > 0, "an OCSP response says nothing");
        ExtensionFormat.require(tbs.getResponseExtensions());
        Der.requireOnly(
                bytes,
                name == null
                        ? new ResponderID(
                                new DEROctetString(tbs.getResponderID().getKeyHash()))
                        : new ResponderID(NameFormat.of(name)),
                TimeFormat.of(tbs.getProducedAt()),
                new DERSequence(Arrays.stream(tbs.getResponses().toArray())
                        .map(OcspFormat::single)
                        .toArray(ASN1Encodable[]::new)),
                Der.explicit(1, tbs.getResponseExtensions()));
        return tbs;
    }

    /** Bouncy Castle encodes it from the fields that it read, and so without any stray one. */
    private static SingleResponse single(ASN1Encodable value) {
        SingleResponse single = SingleResponse.getInstance(value);
        TimeFormat.of(single.getThisUpdate());
        Optional.ofNullable(single.getNextUpdate()).ifPresent(TimeFormat::of);
        if (single.getCertStatus().getStatus() instanceof RevokedInfo revoked) {
            TimeFormat.of(revoked.getRevocationTime());
            Optional.ofNullable(revoked.getRevocationReason()).ifPresent(ExtensionFormat::reason);
        }
        ExtensionFormat.require(single.getSingleExtensions());
        return single;
    }
}
