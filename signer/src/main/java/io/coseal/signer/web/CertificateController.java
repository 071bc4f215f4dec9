package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CertificateRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.IssuanceRequest;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RevocationRequest;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.record.CertificateImporter;
import io.coseal.signer.record.ClusterRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.RevocationReason;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(Api.ROOT + "/cas/{ca}/certificates")
@SecurityRequirement(name = WebConfiguration.BEARER)
record CertificateController(
        IssuanceService issuance,
        CertificateRegistry issued,
        RevocationService revocations,
        ClusterRecord record,
        CrlPublisher crls,
        CertificateImporter importer,
        Clock clock) {
    @Operation(summary = "Issue a certificate; a retry with the same Idempotency-Key gives the same one")
    @PostMapping
    CaApi.Detail issue(
            @PathVariable String ca,
            @RequestBody CaApi.IssueOrder order,
            @RequestHeader(CaApi.IDEMPOTENCY_KEY) Optional<String> retryKey,
            @AuthenticationPrincipal Principal caller) {

        Optional<String> key = retryKey.map(CaApi::requireIdempotencyKey);
        return issuance.issue(new IssuanceRequest(ca, order, key), caller);
    }

    @Operation(summary = "Search a CA's certificates, 1,000 to a page; a hold shows as one only with everyReason")
    @GetMapping
    CaApi.Page search(
            @PathVariable String ca,
            @RequestParam Optional<String> serial,
            @RequestParam Optional<String> name,
            @RequestParam Optional<String> status,
            @RequestParam Optional<Instant> expiresBefore,
            @RequestParam(defaultValue = "0") long after,
            @RequestParam(defaultValue = "false") boolean everyReason,
            @AuthenticationPrincipal Principal caller) {
        caller.requireMayUse(ca, clock.instant());
        Optional<CaApi.Status> wanted = status.map(text -> Json.read(Json.write(text), CaApi.Status.class));
        CaApi.Page page = issued.search(ca, new CaApi.Filter(serial, name, wanted, expiresBefore), after);
        return everyReason
                ? page
                : new CaApi.Page(
                        page.certificates().stream()
                                .map(CaApi.Summary::forFirstRelease)
                                .toList(),
                        page.more());
    }

    @Operation(summary = "One certificate")
    @GetMapping("/{serial}")
    CaApi.Detail certificate(
            @PathVariable String ca,
            @PathVariable String serial,
            @RequestParam(defaultValue = "false") boolean everyReason,
            @AuthenticationPrincipal Principal caller) {
        caller.requireMayUse(ca, clock.instant());
        CaApi.Detail detail = issued.get(ca, serial);
        return everyReason
                ? detail
                : new CaApi.Detail(detail.summary().forFirstRelease(), detail.certificate(), detail.toBeSigned());
    }

    @Operation(summary = "Each node's signed word on who had the certificate issued, and revoked")
    @GetMapping("/{serial}/history")
    Api.Attestations history(
            @PathVariable String ca, @PathVariable String serial, @AuthenticationPrincipal Principal caller) {
        String known = certificate(ca, serial, true, caller).summary().serial();
        return new Api.Attestations(record.history(issued.row(ca, known).key(), known));
    }

    @Operation(summary = "Revoke a certificate; 425 if it is a CA's, and a proposal has been filed")
    @PostMapping("/{serial}/revocation")
    CaApi.Revoked revoke(
            @PathVariable String ca,
            @PathVariable String serial,
            @RequestBody CaApi.RevokeOrder order,
            @AuthenticationPrincipal Principal caller) {
        return revocations.revoke(ca, serial, requestOf(order.reason(), order.invalidSince()), caller, order.order());
    }

    @Operation(summary = "Release a certificate that is on hold")
    @PostMapping("/{serial}/release")
    CaApi.Revoked release(
            @PathVariable String ca,
            @PathVariable String serial,
            @RequestBody CaApi.RevokeOrder order,
            @AuthenticationPrincipal Principal caller) {
        return revocations.revoke(ca, serial, RevocationRequest.of(RevocationReason.RELEASED), caller, order.order());
    }

    @Operation(summary = "Revoke up to 10,000 certificates, with one new CRL; gives the nodes' receipts")
    @PostMapping("/revocations")
    Api.Attestations revokeAll(
            @PathVariable String ca,
            @RequestBody CaApi.RevokeAllOrder order,
            @AuthenticationPrincipal Principal caller) {
        caller.requireMayUse(ca, clock.instant());
        RevocationRequest request = requestOf(order.reason(), order.invalidSince());
        return new Api.Attestations(crls.withoutCrls(
                issued.cas().current(ca).ca(), () -> revocations.revokeAll(ca, order, request, caller)));
    }

    @Operation(summary = "Put up to 200 certificates from before a CA moved here on record; for administrators")
    @PostMapping("/imports")
    CaApi.Imported importAll(
            @PathVariable String ca,
            @RequestBody CaApi.EarlierCertificates earlier,
            @AuthenticationPrincipal Principal caller) {
        return importer.add(ca, earlier.certificates(), caller);
    }

    private static RevocationRequest requestOf(Optional<RevocationReason> reason, Optional<Instant> invalidSince) {
        if (reason.equals(Optional.of(RevocationReason.RELEASED))) {
            throw Problem.INVALID.because("removeFromCRL is no reason to revoke. To end a hold, use 'coseal release'.");
        }
        return new RevocationRequest(reason.orElse(RevocationReason.UNSPECIFIED), invalidSince);
    }
}
