package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.signer.est.EstService;
import io.coseal.signer.est.EstUsers;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.authentication.www.BasicAuthenticationConverter;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** EST's routes. RFC 7030 describes them, so the OpenAPI description does not. */
@Hidden
@RestController
@RequestMapping({"/.well-known/est", "/.well-known/est/{label}"})
record EstController(EstService est, EstUsers users) {
    private static final MediaType CERTS_ONLY = MediaType.valueOf("application/pkcs7-mime; smime-type=certs-only");
    private static final String CLIENT_CERTIFICATES = "jakarta.servlet.request.X509Certificate";

    @GetMapping("/cacerts")
    ResponseEntity<byte[]> caCertificates(@PathVariable Optional<String> label) {
        return inBase64(est.caCertificates(est.caAt(label)));
    }

    /** The profile decides all but the key and the names, so a request needs no attribute. */
    @GetMapping("/csrattrs")
    ResponseEntity<Void> attributes(@PathVariable Optional<String> label) {
        est.caAt(label);
        return ResponseEntity.noContent().build();
    }

    @PostMapping({"/simpleenroll", "/simplereenroll"})
    ResponseEntity<byte[]> enrol(@PathVariable Optional<String> label, HttpServletRequest http)
            throws IOException, CertificateEncodingException {
        String ca = est.caAt(label);
        byte[] request = EnrolmentThrottle.bodyOf(http);
        Authentication basic = basicIn(http);
        if (basic != null) {
            return inBase64(est.enrol(
                    ca,
                    users.signIn(
                            basic.getName(), String.valueOf(basic.getCredentials()), EnrolmentThrottle.clientOf(http)),
                    request));
        } else if (http.getAttribute(CLIENT_CERTIFICATES) instanceof X509Certificate[] chain) {
            return inBase64(
                    est.renew(ca, Certificates.read(chain[0].getEncoded()).get(0), request));
        }
        throw Problem.UNAUTHENTICATED.because(
                "give a user and password from 'coseal est user', or the device's current certificate");
    }

    /** RFC 8951 §5.1: an error is plain text. */
    @ExceptionHandler
    ResponseEntity<byte[]> refuse(Exception failure, HttpServletRequest http) {
        ResponseEntity<Api.ProblemDetails> general = ErrorHandler.problemOf(failure);
        ResponseEntity.BodyBuilder answer = ResponseEntity.status(general.getStatusCode())
                .headers(general.getHeaders())
                .contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8));
        if (general.getStatusCode().value() == Problem.UNAUTHENTICATED.status()) {
            answer.headers(headers -> headers.set(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"EST\""));
            // Bouncy Castle's client gives up if the request for a password has a body.
            if (http.getHeader(HttpHeaders.AUTHORIZATION) == null) {
                return answer.body(new byte[0]);
            }
        }
        return answer.body((requireNonNull(general.getBody()).detail() + "\n").getBytes(UTF_8));
    }

    private static @Nullable Authentication basicIn(HttpServletRequest http) {
        try {
            return new BasicAuthenticationConverter().convert(http);
        } catch (AuthenticationException e) {
            throw Problem.UNAUTHENTICATED.because("the Authorization header is malformed", e);
        }
    }

    /** RFC 8951 §3 has clients ignore the encoding's header, but earlier ones need it. */
    private static ResponseEntity<byte[]> inBase64(Bytes der) {
        byte[] lines =
                (Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der.toArray()) + "\n").getBytes(US_ASCII);
        return ResponseEntity.ok()
                .contentType(CERTS_ONLY)
                .header("Content-Transfer-Encoding", "base64")
                .body(lines);
    }
}
