package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CertificateRegistry;
import io.coseal.signer.ca.IssuanceRequest;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.record.ClusterRecord;
import io.coseal.wire.Bytes;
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
        Clock clock) {
    @Operation(summary = "Issue a certificate; a retry with the same Idempotency-Key gives the same one")
    @PostMapping
    CaApi.Detail issue(
            @PathVariable String ca,
            @RequestBody CaApi.IssueOrder order,
            @RequestHeader(CaApi.IDEMPOTENCY_KEY) Optional<String> retryKey,
            @AuthenticationPrincipal Principal caller) {
        Bytes file = Bytes.of(order.request().getBytes(UTF_8));
        Optional<String> key = retryKey.map(CaApi::requireIdempotencyKey);
        return issuance.issue(new IssuanceRequest(ca, file, order.profile(), order.days(), key, order.order()), caller);
    }

    @Operation(summary = "Search a CA's certificates, 1,000 to a page")
    @GetMapping
    CaApi.Page search(
            @PathVariable String ca,
            @RequestParam Optional<String> serial,
            @RequestParam Optional<String> name,
            @RequestParam Optional<String> status,
            @RequestParam Optional<Instant> expiresBefore,
            @RequestParam(defaultValue = "0") long after,
            @AuthenticationPrincipal Principal caller) {
        caller.requireMayUse(ca, clock.instant());
        Optional<CaApi.Status> wanted = status.map(text -> Json.read(Json.write(text), CaApi.Status.class));
        return issued.search(ca, new CaApi.Filter(serial, name, wanted, expiresBefore), after);
    }

    @Operation(summary = "One certificate")
    @GetMapping("/{serial}")
    CaApi.Detail certificate(
            @PathVariable String ca, @PathVariable String serial, @AuthenticationPrincipal Principal caller) {
        caller.requireMayUse(ca, clock.instant());
        return issued.get(ca, serial);
    }

    @Operation(summary = "Each node's signed word on who had the certificate issued, and revoked")
    @GetMapping("/{serial}/history")
    Api.Attestations history(
            @PathVariable String ca, @PathVariable String serial, @AuthenticationPrincipal Principal caller) {
        String known = certificate(ca, serial, caller).summary().serial();
        return new Api.Attestations(record.history(issued.row(ca, known).key(), known));
    }

    @Operation(summary = "Revoke a certificate; 425 if it is a CA's, and a proposal has been filed")
    @PostMapping("/{serial}/revocation")
    CaApi.Revoked revoke(
            @PathVariable String ca,
            @PathVariable String serial,
            @RequestBody CaApi.RevokeOrder order,
            @AuthenticationPrincipal Principal caller) {
        return revocations.revoke(
                ca, serial, order.reason().orElse(RevocationReason.UNSPECIFIED), caller, order.order());
    }
}
