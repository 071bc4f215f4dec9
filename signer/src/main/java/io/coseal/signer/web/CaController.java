package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.approval.CaAdopter;
import io.coseal.signer.approval.CaChainInstaller;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.nodes.InstalledChainRelay;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.CrlPartitions;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import java.util.Optional;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(Api.ROOT + "/cas")
@SecurityRequirement(name = WebConfiguration.BEARER)
record CaController(
        CaRegistry cas,
        CaChainInstaller installer,
        InstalledChainRelay installations,
        RenewalScheduler renewals,
        CrlPublisher crls,
        CaAdopter adopter) {

    @Operation(summary = "List the CAs")
    @GetMapping
    CaApi.AuthorityList authorities() {
        return new CaApi.AuthorityList(cas.all());
    }

    @Operation(summary = "One CA, with its chain")
    @GetMapping("/{ca}")
    CaApi.Authority authority(@PathVariable String ca) {
        return cas.current(ca).authority();
    }

    @Operation(summary = "Install a CA's certificate from an outside issuer; for administrators")
    @PostMapping("/{ca}/chain")
    CaApi.Authority install(@PathVariable String ca, @RequestBody Signed installation) {
        CaApi.Authority authority = installer.install(ca, installation);
        renewals.renewDue();
        return authority;
    }

    @Operation(summary = "Each node's fresh, signed word on the chain that was installed last")
    @PostMapping("/{ca}/chain/latest")
    Api.Attestations latestChain(@PathVariable String ca, @RequestBody Api.Challenge challenge) {
        return new Api.Attestations(installations.words(cas.current(ca).ca(), challenge.nonce()));
    }

    @Operation(summary = "A CRL that lists every revocation so far")
    @GetMapping("/{ca}/crl")
    CaApi.Crl crl(
            @PathVariable String ca,
            @RequestParam Optional<Integer> generation,
            @RequestParam(defaultValue = "0") int partition) {
        String address = generation
                .map(number -> Act.NewCa.address(ca, number))
                .orElseGet(() -> cas.current(ca).address());
        return new CaApi.Crl(crls.current(cas.seriesAt(address + CrlPartitions.marker(partition))));
    }

    @Operation(summary = "All keys that a CA has had, with their chains, and whether it is retired")
    @GetMapping("/{ca}/generations")
    CaApi.Lineage generations(@PathVariable String ca) {
        return cas.lineage(ca);
    }

    @Operation(
            summary = "Take over the entries and the number of a CRL from before a CA moved here; for administrators")
    @PostMapping("/{ca}/crl")
    CaApi.Crl inherit(
            @PathVariable String ca, @RequestBody CaApi.Crl earlier, @AuthenticationPrincipal Principal caller) {
        return new CaApi.Crl(adopter.inherit(ca, earlier.crl(), caller));
    }
}
