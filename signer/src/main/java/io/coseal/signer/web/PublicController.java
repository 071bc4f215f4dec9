package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.ca.OcspAnswer;
import io.coseal.signer.ca.OcspResponder;
import io.coseal.signer.ca.Publications;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.swagger.v3.oas.annotations.Operation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** What relying parties fetch, with no token. {@link PublicRouter} leads the public port here. */
@RestController
record PublicController(Roster members, Publications publications, OcspResponder ocsp, Clock clock) {
    private static final MediaType OCSP_RESPONSE = MediaType.parseMediaType("application/ocsp-response");
    private static final Duration CERTIFICATE_MAX_AGE = Duration.ofHours(1);

    /** Short, as a revocation brings a new CRL at once, and asking again with the ETag costs little. */
    private static final Duration CRL_MAX_AGE = Duration.ofMinutes(1);

    /** With no token, since a caller whose own identity has changed learns that from here. */
    @Operation(summary = "The roster and its signed history; only on the TLS port")
    @GetMapping("/roster")
    ResponseEntity<byte[]> roster() {
        // As bytes, so that the answer states its length.
        return ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body(Json.bytes(members.history()));
    }

    @Operation(summary = "A CA's certificate, in DER")
    @GetMapping("/ca/{ca}")
    ResponseEntity<byte[]> certificate(@PathVariable String ca) {
        Bytes der = publications.certificate(ca);
        return cacheable(der.fingerprint(), CERTIFICATE_MAX_AGE)
                .contentType(MediaType.parseMediaType("application/pkix-cert"))
                .body(der.toArray());
    }

    @Operation(summary = "A CA's latest CRL, in DER")
    @GetMapping("/crl/{ca}")
    ResponseEntity<byte[]> latestCrl(@PathVariable String ca) {
        Publications.Crl crl = publications.crl(ca);
        Duration left =
                crl.current() ? Duration.between(clock.instant(), crl.about().nextUpdate()) : Duration.ZERO;
        return cacheable(crl.fingerprint(), Collections.min(List.of(left, CRL_MAX_AGE)))
                .contentType(MediaType.parseMediaType("application/pkix-crl"))
                .body(crl.der());
    }

    @Operation(summary = "OCSP")
    @PostMapping({"/ocsp/{ca}", "/ocsp/{ca}/"})
    ResponseEntity<byte[]> ocspByPost(@PathVariable String ca, InputStream body) throws IOException {
        return ocspOf(ca, body.readNBytes(OcspResponder.LARGEST_REQUEST + 1));
    }

    @Operation(summary = "OCSP, with the request in base64 after the CA's name")
    @GetMapping("/ocsp/{ca}/**")
    ResponseEntity<byte[]> ocspByGet(@PathVariable String ca, HttpServletRequest http) {
        return ocspInUrl(ca, http.getRequestURI().replaceFirst("^/ocsp/[^/]+/*", ""));
    }

    /** Clients differ on escaping the base64, so it is taken from the URL as it came. */
    ResponseEntity<byte[]> ocspInUrl(String ca, String escaped) {
        byte[] request;
        try {
            request = Base64.getDecoder()
                    .decode(URLDecoder.decode(escaped, UTF_8)
                            .replace(' ', '+')
                            .replace('-', '+')
                            .replace('_', '/'));
        } catch (IllegalArgumentException e) {
            return respond(OcspAnswer.MALFORMED);
        }
        return ocspOf(ca, request);
    }

    ResponseEntity<byte[]> ocspOf(String ca, byte[] request) {
        return respond(
                request.length > OcspResponder.LARGEST_REQUEST ? OcspAnswer.MALFORMED : ocsp.answer(ca, request));
    }

    /** RFC 5019 §6.2. Caches ask again at half of an answer's life, when there is a new one. */
    ResponseEntity<byte[]> respond(OcspAnswer answer) {
        return answer.validity()
                .map(validity -> cacheable(answer.fingerprint(), Duration.between(clock.instant(), validity.middle()))
                        .lastModified(validity.start())
                        .headers(headers -> headers.setExpires(validity.end())))
                .orElseGet(() -> ResponseEntity.ok().cacheControl(CacheControl.noStore()))
                .contentType(OCSP_RESPONSE)
                .body(answer.der());
    }

    private static ResponseEntity.BodyBuilder cacheable(String fingerprint, Duration maxAge) {
        return ResponseEntity.ok()
                .eTag(fingerprint)
                .cacheControl(CacheControl.maxAge(maxAge.isNegative() ? Duration.ZERO : maxAge)
                        .cachePublic()
                        .noTransform()
                        .mustRevalidate());
    }
}
