package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.signer.acme.AcmeAccounts;
import io.coseal.signer.acme.AcmeAuthorizations;
import io.coseal.signer.acme.AcmeCertificates;
import io.coseal.signer.acme.AcmeError;
import io.coseal.signer.acme.AcmeException;
import io.coseal.signer.acme.AcmeMessages;
import io.coseal.signer.acme.AcmeOrders;
import io.coseal.signer.acme.AcmeUrls;
import io.coseal.signer.acme.Nonces;
import io.coseal.signer.acme.RequestVerifier;
import io.coseal.signer.acme.VerifiedRequest;
import io.coseal.wire.Text;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;

/** ACME's routes. RFC 8555 describes them, so the OpenAPI description does not. */
@Hidden
@RestController
@RequestMapping("/acme/{ca}")
record AcmeController(
        RequestVerifier verifier,
        Nonces nonces,
        AcmeAccounts accounts,
        AcmeOrders orders,
        AcmeAuthorizations authorizations,
        AcmeCertificates certificates) {
    private static final String NONCE = "Replay-Nonce";
    private static final String JOSE = "application/jose+json";
    private static final MediaType PEM_CHAIN = MediaType.valueOf("application/pem-certificate-chain");
    private static final Duration RENEWAL_INFO_LASTS = Duration.ofHours(6);

    @GetMapping("/directory")
    ResponseEntity<Record> directory(@PathVariable String ca, HttpServletRequest http) {
        return answer(200).body(verifier.directory(urlsOf(ca, http)));
    }

    @RequestMapping(
            path = "/new-nonce",
            method = {RequestMethod.GET, RequestMethod.HEAD})
    ResponseEntity<Void> newNonce(@PathVariable String ca, HttpServletRequest http) {
        return answer(http.getMethod().equals("HEAD") ? 200 : 204, ca, http).build();
    }

    /** RFC 8555 §6.3 has a server take POST-as-GET for these two as well. */
    @PostMapping({"/directory", "/new-nonce"})
    ResponseEntity<Record> postAsGet(@PathVariable String ca, HttpServletRequest http) throws IOException {
        return answer(200, ca, http).body(verifier.directory(verified(ca, http).urls()));
    }

    @PostMapping("/new-account")
    ResponseEntity<Record> newAccount(@PathVariable String ca, HttpServletRequest http) throws IOException {
        return located(accounts.create(verified(ca, http)), ca, http);
    }

    @PostMapping("/account/{id}")
    ResponseEntity<Record> account(@PathVariable String ca, @PathVariable String id, HttpServletRequest http)
            throws IOException {
        return located(accounts.update(verified(ca, http), id), ca, http);
    }

    @PostMapping("/account/{id}/orders")
    ResponseEntity<Record> ordersOf(@PathVariable String ca, @PathVariable String id, HttpServletRequest http)
            throws IOException {
        return answer(200, ca, http).body(orders.list(verified(ca, http), id));
    }

    @PostMapping("/key-change")
    ResponseEntity<Record> changeKey(@PathVariable String ca, HttpServletRequest http) throws IOException {
        return located(accounts.changeKey(verified(ca, http)), ca, http);
    }

    @PostMapping("/new-order")
    ResponseEntity<Record> newOrder(@PathVariable String ca, HttpServletRequest http) throws IOException {
        return located(orders.create(verified(ca, http)), ca, http);
    }

    @PostMapping("/order/{id}")
    ResponseEntity<Record> order(@PathVariable String ca, @PathVariable String id, HttpServletRequest http)
            throws IOException {
        VerifiedRequest request = verified(ca, http);
        return located(orders.describe(request, orders.own(request, id)), ca, http);
    }

    @PostMapping("/order/{id}/authorization/{place}")
    ResponseEntity<Record> authorization(
            @PathVariable String ca, @PathVariable String id, @PathVariable int place, HttpServletRequest http)
            throws IOException {
        VerifiedRequest request = verified(ca, http);
        return answer(200, ca, http).body(authorizations.update(request, orders.own(request, id), place));
    }

    @PostMapping("/order/{id}/authorization/{place}/{type}")
    ResponseEntity<Record> challenge(
            @PathVariable String ca,
            @PathVariable String id,
            @PathVariable int place,
            @PathVariable String type,
            HttpServletRequest http)
            throws IOException {
        VerifiedRequest request = verified(ca, http);
        AcmeMessages.Located<?> challenge = authorizations.respond(request, orders.own(request, id), place, type);
        return answer(200, ca, http)
                .header(HttpHeaders.LINK, link(challenge.url(), "up"))
                .body(challenge.body());
    }

    @PostMapping("/order/{id}/finalize")
    ResponseEntity<Record> finalizeOrder(@PathVariable String ca, @PathVariable String id, HttpServletRequest http)
            throws IOException {
        VerifiedRequest request = verified(ca, http);
        return located(orders.finalizeOrder(request, orders.own(request, id)), ca, http);
    }

    @PostMapping("/order/{id}/certificate")
    ResponseEntity<byte[]> certificate(@PathVariable String ca, @PathVariable String id, HttpServletRequest http)
            throws IOException {
        VerifiedRequest request = verified(ca, http);
        return answer(200, ca, http)
                .contentType(PEM_CHAIN)
                .body(orders.chainOf(request, orders.own(request, id)).getBytes(US_ASCII));
    }

    @PostMapping("/revoke-cert")
    ResponseEntity<Void> revoke(@PathVariable String ca, HttpServletRequest http) throws IOException {
        certificates.revoke(verified(ca, http));
        return answer(200, ca, http).build();
    }

    @GetMapping("/renewal-info/{id}")
    ResponseEntity<Record> renewalInfo(@PathVariable String ca, @PathVariable String id) {
        verifier.policyOf(ca);
        return answer(200)
                .header(HttpHeaders.RETRY_AFTER, String.valueOf(RENEWAL_INFO_LASTS.toSeconds()))
                .body(certificates.renewalInfo(ca, id));
    }

    /** So that these failures have ACME's form too. */
    @RequestMapping("/**")
    ResponseEntity<Record> other(HttpServletRequest http) {
        int status = http.getMethod().equals("POST") ? 404 : 405;
        return problem(
                AcmeError.MALFORMED.document(status, "start at the directory, and fetch all else with a signed POST"),
                headers -> headers.setAllow(Set.of(HttpMethod.POST)));
    }

    @ExceptionHandler
    ResponseEntity<Record> refuse(Exception failure) {
        if (failure instanceof AcmeException known) {
            return problem(known.document(), headers -> {
                known.location().ifPresent(url -> headers.set(HttpHeaders.LOCATION, url));
                known.retryAfter()
                        .ifPresent(wait -> headers.set(HttpHeaders.RETRY_AFTER, String.valueOf(wait.toSeconds())));
            });
        }
        ResponseEntity<Api.ProblemDetails> general = ErrorHandler.problemOf(failure);
        int status = general.getStatusCode().value();
        return problem(
                AcmeError.ofStatus(status)
                        .document(status, requireNonNull(general.getBody()).detail()),
                headers -> headers.addAll(
                        HttpHeaders.RETRY_AFTER, general.getHeaders().getOrEmpty(HttpHeaders.RETRY_AFTER)));
    }

    private VerifiedRequest verified(String ca, HttpServletRequest http) throws IOException {
        if (!String.valueOf(http.getContentType()).startsWith(JOSE)) {
            throw AcmeError.MALFORMED.because(415, "send the header 'Content-Type: " + JOSE + "'");
        }
        return verifier.verify(
                EnrolmentThrottle.clientOf(http),
                urlsOf(ca, http),
                http.getRequestURI(),
                new String(EnrolmentThrottle.bodyOf(http), UTF_8));
    }

    private ResponseEntity<Record> located(AcmeMessages.Located<?> result, String ca, HttpServletRequest http) {
        return answer(result.created() ? 201 : 200, ca, http)
                .header(HttpHeaders.LOCATION, result.url())
                .body(result.body());
    }

    private ResponseEntity<Record> problem(AcmeMessages.ProblemDocument document, Consumer<HttpHeaders> more) {
        return answer(document.status())
                .header(NONCE, nonces.next())
                .contentType(MediaType.APPLICATION_PROBLEM_JSON)
                .headers(more)
                .body(document);
    }

    private ResponseEntity.BodyBuilder answer(int status, String ca, HttpServletRequest http) {
        return answer(status)
                .header(NONCE, nonces.next())
                .header(HttpHeaders.LINK, link(urlsOf(ca, http).directory(), "index"));
    }

    private static ResponseEntity.BodyBuilder answer(int status) {
        return ResponseEntity.status(status)
                .contentType(MediaType.APPLICATION_JSON)
                .header(HttpHeaders.CACHE_CONTROL, "no-store")
                .header(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, "*");
    }

    private static AcmeUrls urlsOf(String ca, HttpServletRequest http) {
        int port = http.getServerPort();
        return new AcmeUrls(
                "https://" + http.getServerName() + (port == 443 ? "" : ":" + port), Text.requireName("a CA", ca));
    }

    private static String link(String url, String relation) {
        return "<" + url + ">;rel=\"" + relation + "\"";
    }
}
