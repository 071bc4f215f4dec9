package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.SignerService;
import io.coseal.signer.approval.ApprovalService;
import io.coseal.signer.service.Backend;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(Api.ROOT + "/proposals")
@SecurityRequirement(name = SignerService.BEARER)
public final class ApprovalController {
    private final ApprovalService approvals;

    private final Roster roster;

    ApprovalController(Backend backend) {
        roster = backend.roster();
        approvals = backend.approvals();
    }

    @Operation(summary = "The newest 200 proposals")
    @GetMapping
    Api.ProposalList proposals(@RequestParam(defaultValue = "true") boolean open) {
        return new Api.ProposalList(approvals.list(open));
    }

    @Operation(summary = "One proposal")
    @GetMapping("/{id}")
    Api.ProposalEntry proposal(@PathVariable String id) {
        return approvals.get(id);
    }

    @Operation(summary = "File a proposal or add signatures to it; at the quorum it is carried out")
    @PostMapping
    Api.ProposalEntry submit(@RequestBody Signed proposal, HttpServletResponse response) {
        Api.ProposalEntry entry = approvals.submit(proposal);
        // This very call may have changed the roster.
        response.setIntHeader(Api.GENERATION, roster.generation());
        return entry;
    }

    @Operation(summary = "Reject a proposal")
    @PostMapping("/{id}/rejection")
    Api.ProposalEntry reject(
            @PathVariable String id,
            @RequestBody Api.Rejection rejection,
            @RequestAttribute(Guard.CALLER) PublicIdentity caller) {
        return approvals.reject(id, caller, rejection.reason());
    }
}
