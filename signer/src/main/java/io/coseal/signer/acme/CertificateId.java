package io.coseal.signer.acme;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How RFC 9773 §4.1 names a certificate. */
record CertificateId(Bytes authorityKeyIdentifier, String serial) {
    private static final Pattern FORM = Pattern.compile("([\\w-]{2,90}=*)\\.([\\w-]{2,27}=*)");

    static CertificateId parse(String text) {
        Matcher parts = FORM.matcher(text);
        String advice = "a certificate's id is its authority key identifier, a dot and its serial, in base64url";
        if (!parts.matches()) {
            throw Problem.INVALID.because(advice);
        }
        try {
            Base64.Decoder base64 = Base64.getUrlDecoder();
            return new CertificateId(
                    Bytes.of(base64.decode(parts.group(1))),
                    Serials.hex(new BigInteger(1, base64.decode(parts.group(2)))));
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because(advice, e);
        }
    }
}
