package io.coseal.signer.ca;

import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.x509.Der;
import java.util.Optional;
import org.bouncycastle.asn1.ocsp.OCSPResponse;
import org.bouncycastle.asn1.ocsp.OCSPResponseStatus;

/**
 * An OCSP response.
 *
 * @param der shared, so no one may change it
 * @param validity empty for an error, which is not signed
 */
@SuppressWarnings("ArrayRecordComponent")
public record OcspAnswer(byte[] der, String fingerprint, Optional<Validity> validity) {
    public static final OcspAnswer MALFORMED = error(OCSPResponseStatus.MALFORMED_REQUEST);
    public static final OcspAnswer TRY_LATER = error(OCSPResponseStatus.TRY_LATER);
    static final OcspAnswer UNAUTHORIZED = error(OCSPResponseStatus.UNAUTHORIZED);
    static final OcspAnswer INTERNAL_ERROR = error(OCSPResponseStatus.INTERNAL_ERROR);

    static OcspAnswer signed(byte[] der, Validity validity) {
        return new OcspAnswer(der, Bytes.of(der).fingerprint(), Optional.of(validity));
    }

    private static OcspAnswer error(int status) {
        return new OcspAnswer(Der.encode(new OCSPResponse(new OCSPResponseStatus(status), null)), "", Optional.empty());
    }
}
