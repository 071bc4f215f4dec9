package io.coseal.node.acme;

import static java.util.stream.Collectors.toSet;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.DerLimits;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.net.URL;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.pkcs.PKCS10CertificationRequest;

/** An account's request to finalize an order, RFC 8555 §7.4, read without checking its signature. */
public record Finalization(Jws jws, String ca, OrderId order, Bytes request) {
    private static final Pattern URL = Pattern.compile("https://[^/]+/acme/([^/]+)/order/([^/]+)/finalize");

    private record Payload(String csr) {}

    public static Finalization of(Jws jws) {
        Matcher url = URL.matcher(jws.header("url"));
        OrderId order = Optional.of(url)
                .filter(Matcher::matches)
                .flatMap(parts -> OrderId.parse(parts.group(2)))
                .orElseThrow(() -> Problem.INVALID.because("the account did not sign a request to finalize an order"));
        try {
            return new Finalization(
                    jws, url.group(1), order, Bytes.of(Base64.getUrlDecoder().decode(jws.payload(Payload.class).csr)));
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because("the csr is not in base64url", e);
        }
    }

    public SubjectPublicKeyInfo key() {
        return parsed().getSubjectPublicKeyInfo();
    }

    /** Its alternative names and its common names together. */
    public Set<Identifier> identifiers() {
        return ToBeSigned.refusingMalformed(() -> {
            PKCS10CertificationRequest parsed = parsed();
            Stream<Identifier> alternative = Der.extension(
                            parsed.getRequestedExtensions(),
                            Extension.subjectAlternativeName,
                            GeneralNames::getInstance)
                    .stream()
                    .flatMap(names -> Stream.of(names.getNames()))
                    .map(Identifier::of);
            Stream<Identifier> common =
                    Names.values(parsed.getSubject(), BCStyle.CN).stream().map(Identifier::ofHost);
            return Stream.concat(alternative, common).collect(toSet());
        });
    }

    private PKCS10CertificationRequest parsed() {
        return ToBeSigned.refusingMalformed(() -> {
            DerLimits.require(request.toArray(), DerLimits.MOST_VALUES);
            return new PKCS10CertificationRequest(CertificationRequest.getInstance(request.toArray()));
        });
    }
}
