package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.SignerService;
import io.coseal.signer.admin.ProposalSummary;
import io.coseal.signer.service.Backend;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Proposal;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import java.time.Instant;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** What the status page shows. */
@RestController
@RequestMapping(Api.ROOT)
@SecurityRequirement(name = SignerService.BEARER)
public final class StatusController {
    private static final int RECENT = 10;

    record KeyLine(
            String name, String description, List<Integer> nodes, long epoch, Instant refreshed, boolean canSign) {}

    record Waiting(String id, String what, int approvals, int needed) {}

    record Overview(
            List<Api.NodeStatus> nodes,
            List<Integer> suspects,
            List<KeyLine> keys,
            List<CertificateRepository.Recent> certificates,
            List<Waiting> approvals) {}

    private final Backend backend;

    StatusController(Backend backend) {
        this.backend = backend;
    }

    @Operation(summary = "Nodes, keys, recent certificates and waiting approvals")
    @GetMapping("/overview")
    Overview overview() {
        Api.ClusterStatus status = backend.monitor().status();
        Roster roster = backend.roster();
        return new Overview(
                status.nodes(),
                status.suspects(),
                backend.keys().records().stream()
                        .map(key -> new KeyLine(
                                key.name(),
                                key.describe(),
                                key.nodes(),
                                key.epoch().number(),
                                key.epoch().made(),
                                backend.monitor().canSign(key)))
                        .toList(),
                new CertificateRepository(backend.database()).recent(RECENT),
                backend.approvals().list(true).stream()
                        .map(entry -> new Waiting(
                                entry.id(),
                                ProposalSummary.orUnreadable(entry.proposal().unverified(Proposal.class))
                                        .get(0),
                                entry.proposal()
                                        .signersAmong(roster.administrators())
                                        .size(),
                                roster.quorum()))
                        .toList());
    }
}
