package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.SignerService;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.service.Backend;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(Api.ROOT + "/cas")
@SecurityRequirement(name = SignerService.BEARER)
public final class CaController {
    private static final int PAGE = 1000;

    private final Backend backend;

    private final RevocationService inheritance;

    CaController(Backend backend) {
        inheritance = new RevocationService(backend.authorities(), backend.database());
        this.backend = backend;
    }

    @Operation(summary = "List the CAs")
    @GetMapping
    CaApi.AuthorityList authorities() {
        return new CaApi.AuthorityList(backend.authorities().all());
    }

    @Operation(summary = "One CA, with its chain")
    @GetMapping("/{ca}")
    CaApi.Authority authority(@PathVariable String ca) {
        return backend.authorities().get(ca);
    }

    @Operation(summary = "Install a CA's certificate from an outside issuer; for administrators")
    @PostMapping("/{ca}/chain")
    CaApi.Authority install(@PathVariable String ca, @RequestBody Signed installation) {
        if (installation.signersAmong(backend.roster().administrators()).isEmpty()
                || !backend.roster()
                        .read(installation, Statement.Installation.class)
                        .ca()
                        .equals(ca)) {
            throw Problem.REFUSED.because("installing a certificate takes an administrator's signature on it");
        }
        CaApi.Authority authority = backend.authorities().install(installation);
        backend.upkeep().run();
        return authority;
    }

    @Operation(summary = "Each node's fresh, signed word on the chain that was installed last")
    @PostMapping("/{ca}/chain/latest")
    Api.Attestations latestChain(@PathVariable String ca, @RequestBody Api.Challenge challenge) {
        return new Api.Attestations(backend.authorities().wordsOnChain(ca, challenge.nonce()));
    }

    @Operation(summary = "Issue a certificate; a retry with the same Idempotency-Key gives the same one")
    @PostMapping("/{ca}/certificates")
    CaApi.Detail issue(
            @PathVariable String ca,
            @RequestBody CaApi.IssueOrder order,
            @RequestHeader(CaApi.IDEMPOTENCY_KEY) Optional<String> retryKey,
            @RequestAttribute(Guard.CALLER) PublicIdentity caller) {
        backend.authorities().requireServes(ca, caller, backend.roster());
        return backend.issuer()
                .issue(
                        ca,
                        order,
                        retryKey.map(key -> caller.name() + " " + CaApi.requireIdempotencyKey(key)),
                        isAdministrator(caller));
    }

    @Operation(summary = "Search a CA's certificates, 1,000 to a page")
    @GetMapping("/{ca}/certificates")
    CaApi.Page search(
            @PathVariable String ca,
            @RequestParam Optional<String> serial,
            @RequestParam Optional<String> name,
            @RequestParam Optional<String> status,
            @RequestParam Optional<Instant> expiresBefore,
            @RequestParam(defaultValue = "0") long after) {
        CaApi.Filter filter = new CaApi.Filter(
                serial, name, status.map(text -> Json.read(Json.write(text), CaApi.Status.class)), expiresBefore);
        List<CaApi.Summary> found = new CertificateRepository(backend.database())
                .search(backend.authorities().get(ca).name(), filter, after, PAGE + 1);
        return new CaApi.Page(found.stream().limit(PAGE).toList(), found.size() > PAGE);
    }

    @Operation(summary = "One certificate")
    @GetMapping("/{ca}/certificates/{serial}")
    CaApi.Detail certificate(@PathVariable String ca, @PathVariable String serial) {
        return backend.issuer().show(ca, serial);
    }

    @Operation(summary = "Revoke a certificate")
    @PostMapping("/{ca}/certificates/{serial}/revocation")
    CaApi.Detail revoke(
            @PathVariable String ca,
            @PathVariable String serial,
            @RequestBody CaApi.Revocation revocation,
            @RequestAttribute(Guard.CALLER) PublicIdentity caller) {
        backend.authorities().requireServes(ca, caller, backend.roster());
        if (isAdministrator(caller)) {
            inheritance.revokeIfUnknown(ca, serial, revocation.reason().orElse(RevocationReason.UNSPECIFIED));
        }
        return backend.issuer()
                .revoke(ca, serial, revocation.reason().orElse(RevocationReason.UNSPECIFIED), isAdministrator(caller));
    }

    @Operation(summary = "A CRL that lists every revocation so far")
    @GetMapping("/{ca}/crl")
    CaApi.Crl crl(@PathVariable String ca) {
        return new CaApi.Crl(backend.crls().current(ca));
    }

    @Operation(
            summary = "Take over the entries and the number of a CRL from before a CA moved here; for administrators")
    @PostMapping("/{ca}/crl")
    CaApi.Crl inherit(
            @PathVariable String ca,
            @RequestBody CaApi.Crl earlier,
            @RequestAttribute(Guard.CALLER) PublicIdentity caller) {
        if (!isAdministrator(caller)) {
            throw Problem.REFUSED.because("only an administrator can bring in a CRL");
        }
        inheritance.takeOver(ca, earlier.crl());
        return crl(ca);
    }

    private boolean isAdministrator(PublicIdentity caller) {
        return backend.roster().administrators().contains(caller);
    }
}
