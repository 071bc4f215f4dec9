package io.coseal.wire.x509;

import io.coseal.wire.Bytes;
import org.bouncycastle.asn1.ASN1BitString;

/** A finished CRL in its two parts, found without parsing its entries. */
public record SignedCrl(Bytes toBeSigned, Bytes signature) {
    public static SignedCrl split(byte[] der) {
        return ToBeSigned.refusingMalformed(() -> {
            DerHeader whole = DerHeader.strictlyAt(der, 0, der.length);
            DerHeader signed = DerHeader.strictlyAt(der, whole.contents(), whole.end());
            DerHeader algorithm = DerHeader.strictlyAt(der, signed.end(), whole.end());
            DerHeader bits = DerHeader.strictlyAt(der, algorithm.end(), whole.end());
            byte[] signature = ASN1BitString.getInstance(bits.copy(der)).getOctets();
            return new SignedCrl(Bytes.of(signed.copy(der)), Bytes.of(signature));
        });
    }
}
