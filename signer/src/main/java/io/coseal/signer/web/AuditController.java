package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.wire.statement.Signed;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Relays the nodes' logs. Their signed checkpoints keep the service from altering them unseen. */
@RestController
@RequestMapping(Api.ROOT + "/nodes/{node}")
@SecurityRequirement(name = WebConfiguration.BEARER)
record AuditController(NodeClient client) {

    @Operation(summary = "A node's signed word on where its log ends now")
    @PostMapping("/checkpoints")
    Signed checkpoint(@PathVariable int node, @RequestBody Api.Challenge challenge) {
        return client.call(node, new Call.AttestLog(challenge.nonce()), Reply.Attestation.class)
                .signed();
    }

    @Operation(summary = "Up to 1 MiB of a node's log")
    @GetMapping("/log")
    CaApi.LogPage log(@PathVariable int node, @RequestParam(defaultValue = "0") long offset) {
        return new CaApi.LogPage(
                client.call(node, new Call.ReadLog(offset), Reply.Result.class).bytes());
    }
}
