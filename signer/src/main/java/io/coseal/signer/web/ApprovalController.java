package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.approval.ApprovalService;
import io.coseal.signer.ca.Principal;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(Api.ROOT + "/proposals")
@SecurityRequirement(name = WebConfiguration.BEARER)
record ApprovalController(ApprovalService approvals) {

    @Operation(
            summary =
                    "The newest 200 proposals; those on credentials, on revoking CAs and for keys with no provider only with everyAct")
    @GetMapping
    Api.ProposalList proposals(
            @RequestParam(defaultValue = "true") boolean open, @RequestParam(defaultValue = "false") boolean everyAct) {
        return new Api.ProposalList(approvals.list(open).stream()
                .filter(entry -> everyAct
                        || entry.proposal().unverified(Proposal.class).act().isKnownToFirstRelease())
                .toList());
    }

    @Operation(summary = "One proposal")
    @GetMapping("/{id}")
    Api.ProposalEntry proposal(@PathVariable String id) {
        return approvals.get(id);
    }

    @Operation(summary = "File a proposal or add signatures to it; at the quorum it is carried out")
    @PostMapping
    Api.ProposalEntry submit(@RequestBody Signed proposal) {
        return approvals.submit(proposal);
    }

    @Operation(summary = "Reject a proposal")
    @PostMapping("/{id}/rejection")
    Api.ProposalEntry reject(
            @PathVariable String id, @RequestBody Api.Rejection rejection, @AuthenticationPrincipal Principal caller) {
        return approvals.reject(id, caller, rejection.reason());
    }
}
