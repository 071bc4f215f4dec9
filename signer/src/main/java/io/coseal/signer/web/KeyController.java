package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.approval.CaAdopter;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.KeySigner;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.nodes.ClusterKeySigner;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.record.RecordSync;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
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
@RequestMapping(Api.ROOT)
@SecurityRequirement(name = WebConfiguration.BEARER)
record KeyController(
        NodeClient nodes,
        KeyRegistry registry,
        ClusterKeySigner.Factory signers,
        IssuanceService issuance,
        RecordSync sync,
        NodeRecord record,
        CaAdopter adopter) {

    @Operation(summary = "Which nodes are up")
    @GetMapping("/status")
    Api.ClusterStatus status() {
        return new Api.ClusterStatus(nodes.status().nodes(), sync.status());
    }

    @Operation(summary = "List the keys; those with no provider only with everyKey")
    @GetMapping("/keys")
    Api.KeyList keys(@RequestParam(defaultValue = "false") boolean everyKey) {
        // An empty database must not pass for a new cluster's.
        if (registry.all().isEmpty()) {
            record.awaitCaughtUp();
        }
        return new Api.KeyList(registry.listed(everyKey));
    }

    @Operation(summary = "A key's record and policy")
    @GetMapping("/keys/{name}")
    Api.KeyEntry key(@PathVariable String name) {
        return registry.entry(name);
    }

    @Operation(summary = "Each node's fresh, signed word on its roster, and on the epoch and the policy that it holds")
    @PostMapping("/keys/{name}/terms")
    Api.Attestations terms(@PathVariable String name, @RequestBody Api.Challenge challenge) {
        return new Api.Attestations(registry.terms(Text.requireName("a key", name), challenge.nonce()));
    }

    @Operation(summary = "For an approved import, the nodes' one-time encryption keys")
    @PostMapping("/keys/{name}/inboxes")
    CaApi.Inboxes inboxes(@PathVariable String name, @RequestBody Signed approval) {
        return new CaApi.Inboxes(registry.inboxes(requireFor(name, approval)));
    }

    @Operation(summary = "Deliver an imported key's encrypted shares, and get its record")
    @PostMapping("/keys/{name}/shares")
    Signed deliver(@PathVariable String name, @RequestBody CaApi.Import order) {
        return registry.create(requireFor(name, order.approval()), Optional.of(order.delivery()));
    }

    @Operation(summary = "Hand in the last CRL of a CA that is about to be adopted with this key; for administrators")
    @PostMapping("/keys/{name}/crl")
    Api.KeyEntry stageCrl(
            @PathVariable String name, @RequestBody CaApi.Crl last, @AuthenticationPrincipal Principal caller) {
        adopter.stage(name, last.crl(), caller);
        return registry.entry(name);
    }

    private static Signed requireFor(String name, Signed approval) {
        if (!approval.unverified(Proposal.class).key().equals(Optional.of(name))) {
            throw Problem.INVALID.because("the approval is for another key");
        }
        return approval;
    }

    @Operation(summary = "Pass a requester's signed order to the nodes")
    @PostMapping("/keys/{name}/signatures")
    Api.SignatureResult sign(@PathVariable String name, @RequestBody Api.SignOrder order) {
        KeySigner signer = signers.signerOf(name, Optional.of(order.request()), Optional.empty());
        return new Api.SignatureResult(issuance.issueDrafted(signer, order.message()));
    }
}
