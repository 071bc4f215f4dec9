package io.coseal.signer.approval;

import io.coseal.client.Api;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.ReshareCoordinator;
import io.coseal.signer.nodes.SittingRequests;
import io.coseal.signer.record.ClusterRecord;
import io.coseal.signer.record.EntryMaker;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Carries out an approved proposal, whatever its act. */
@Component
public record ProposalExecutor(
        Roster roster,
        NodeClient nodes,
        KeyRegistry keys,
        ReshareCoordinator reshares,
        SittingRequests sittings,
        CaChainInstaller installer,
        CaAdopter adopter,
        RetirementCheck retirements,
        RevocationService revocations,
        ClusterRecord record,
        EntryMaker entries) {
    Api.Outcome execute(Signed approval, Proposal proposal) {
        String key = proposal.key().orElse("");
        if (proposal.act() instanceof Act.SignForCa act) {
            return new Api.Outcome(Optional.empty(), Optional.of(installer.certify(approval, key, act)));
        } else if (proposal.act() instanceof Act.AdoptCa adoption) {
            adopter.adopt(approval, key, adoption);
        } else if (proposal.act() instanceof Act.SetRoster change) {
            changeRoster(approval, change.membership());
        } else if (proposal.act() instanceof Act.RevokeCa) {
            revocations.revokeApproved(key, entries.witnessed(approval));
        } else if (proposal.act().setting().isPresent()) {
            retirements.require(proposal.act());
            return new Api.Outcome(Optional.of(record.decide(approval)), Optional.empty());
        } else if (!proposal.needsNoNodeYet()) {
            return new Api.Outcome(Optional.of(atNodes(approval, proposal.act(), key)), Optional.empty());
        }
        return new Api.Outcome(Optional.empty(), Optional.empty());
    }

    /** Gives the nodes' receipts, or their record of the key's new epoch. */
    private Signed atNodes(Signed approval, Act act, String key) {
        if (act instanceof Act.CreateKey order) {
            return order.spec().trust().isOffline()
                    ? sittings.epoch(approval)
                    : keys.create(approval, Optional.empty());
        } else if (act instanceof Act.Reshare || act instanceof Act.Refresh) {
            return keys.get(key).spec().trust().isOffline() ? sittings.epoch(approval) : reshares.advance(approval);
        } else if (act instanceof Act.ScheduleRefresh) {
            return keys.schedule(approval, key);
        }
        return act instanceof Act.SetPolicy ? keys.setPolicy(approval, key) : keys.clearQuarantine(approval);
    }

    /** The nodes hear of it first, over links that the change may end. They tell the other replicas. */
    private void changeRoster(Signed approval, Membership next) {
        if (next.generation() != roster.generation() + 1) {
            throw Problem.CONFLICT.because("another change to the roster has overtaken this one. Propose it again.");
        }

        List<Integer> informed = nodes.syncRoster(roster.history().then(approval));
        if (informed.isEmpty()) {
            throw Problem.UNAVAILABLE.because("no node took the new roster. See 'coseal cluster status'.");
        }
        Pause.of(Duration.ofMillis(500));
        Stream<Integer> members = next.nodes().stream().map(NodeEntry::id);
        nodes.awaitMesh(members.filter(informed::contains).toList());
    }
}
