package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.custodian.SittingNotice;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.nodes.SittingCoordinator;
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

/** The only routes that custodians reach. An answer proves itself, so anyone in the roster may bring it. */
@RestController
@RequestMapping(Api.ROOT + "/sittings")
@SecurityRequirement(name = WebConfiguration.BEARER)
record SittingController(SittingCoordinator sittings) {

    @Operation(summary = "What waits for custodians, and their keys; those with no provider only with everyKey")
    @GetMapping
    SittingApi.Agenda agenda(@RequestParam(defaultValue = "false") boolean everyKey) {
        return sittings.agenda(everyKey);
    }

    @Operation(summary = "All that a custodian needs to answer a sitting")
    @GetMapping("/{id}")
    SittingNotice notice(@PathVariable String id) {
        return sittings.notice(id);
    }

    @Operation(summary = "Bring a custodian's answer; the last one that is needed has the task done")
    @PostMapping("/answers")
    SittingApi.Entry answer(@RequestBody Signed answer) {
        return sittings.take(answer);
    }
}
