package io.coseal.signer.approval;

import io.coseal.client.Api;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.service.Backend;
import io.coseal.signer.store.ProposalRepository;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Custody;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Gathers administrators' signatures on proposals, and carries each out at its quorum. This is a
 * convenience: the nodes count the signatures for themselves.
 */
public final class ApprovalService {
    private static final int MOST_OPEN = 100;

    private final Roster roster;
    private final ProposalRepository table;
    private final KeyRegistry keys;
    private final Backend backend;

    public ApprovalService(Backend backend) {
        this.backend = backend;
        roster = backend.roster();
        table = new ProposalRepository(backend.database());
        keys = backend.keys();
    }

    public List<Api.ProposalEntry> list(boolean onlyOpen) {
        return table.list(onlyOpen);
    }

    public Api.ProposalEntry get(String id) {
        return table.find(id)
                .orElseThrow(() ->
                        Problem.NOT_FOUND.because("there is no proposal " + id + ". See 'coseal approval list'."));
    }

    public Api.ProposalEntry submit(Signed signed) {
        roster.callerOf(signed);
        Proposal proposal = roster.read(signed, Proposal.class);
        proposal.requireTimely();
        if (table.find(signed.id()).isEmpty()) {
            requireWorthAsking(signed, proposal);
        }
        Signed merged = table.merge(signed.verifiedAmong(roster.callers()), proposal.expires());
        if (merged.signersAmong(roster.administrators()).size() >= roster.quorum() && table.claim(signed.id())) {
            run(merged, proposal);
        }
        return get(signed.id());
    }

    /** Goes on with a proposal for which the custodians have done their part. */
    void resume(String id) {
        Signed approval = get(id).proposal();
        run(approval, approval.unverified(Proposal.class));
    }

    void lapse(String id, boolean expired, String why) {
        table.lapse(id, expired ? Api.ProposalState.EXPIRED : Api.ProposalState.FAILED, why);
    }

    private void run(Signed approval, Proposal proposal) {
        try {
            table.done(approval.id(), carryOut(approval, proposal));
        } catch (RuntimeException e) {
            if (e instanceof CosealException known && known.problem() == Problem.WAITING) {
                table.park(approval.id(), known.getMessage());
                return;
            }
            table.failed(
                    approval.id(), e instanceof CosealException known ? known.getMessage() : "See the service's log.");
            throw e;
        }

        // A new CA then has a CRL and an OCSP responder before anyone relies on it.
        backend.upkeep().forgetFailures();
        if (proposal.act() instanceof Act.SignForCa || proposal.act() instanceof Act.AdoptCa) {
            backend.upkeep().run();
        }
    }

    public Api.ProposalEntry reject(String id, PublicIdentity caller, String reason) {
        if (!roster.administrators().contains(caller)) {
            throw Problem.REFUSED.because("only an administrator can reject a proposal");
        }
        table.reject(get(id).id(), "By " + caller.name() + (reason.isBlank() ? "." : ": " + Text.brief(reason)));
        Api.ProposalEntry entry = get(id);
        if (entry.state() != Api.ProposalState.REJECTED) {
            throw Problem.CONFLICT.because("proposal " + id + " is " + entry.state() + " already");
        }
        backend.clerk().withdraw(id);
        return entry;
    }

    /** Spares the administrators what is sure to fail. Others' proposals cannot crowd out their own. */
    private void requireWorthAsking(Signed signed, Proposal proposal) {
        if (signed.signersAmong(roster.administrators()).isEmpty()
                && table.list(true).size() >= MOST_OPEN) {
            throw Problem.BUSY.because(MOST_OPEN + " proposals wait already. Have some approved or rejected first.");
        }
        proposal.key().ifPresent(proposal.act() instanceof Act.CreateKey ? keys::requireUnused : keys::entry);
        if (proposal.act() instanceof Act.CreateKey order) {
            requireMachines(order.spec(), order.nodes());
        }
        if (proposal.act() instanceof Act.Reshare order) {
            requireMachines(order.spec(), order.nodes());
        }
        if (proposal.act() instanceof Act.SignForCa act) {
            ToBeSigned.parse(act.toBeSigned().toArray());
        }
    }

    private void requireMachines(KeySpec spec, List<Integer> nodes) {
        nodes.forEach(roster::node);
        Membership members = roster.current();
        requireHelper(!spec.trust().needsProvider() || members.provider().isPresent(), spec, "provider");
        requireHelper(
                spec.trust() != KeySpec.Trust.COMBINER || members.combiner().isPresent(), spec, "combiner");
        if (!members.custodians()
                .containsAll(spec.custody().map(Custody::custodians).orElse(List.of()))) {
            throw Problem.INVALID.because(
                    "not all of the key's custodians are in the roster. Name others with --custodians.");
        }
    }

    private static void requireHelper(boolean present, KeySpec spec, String role) {
        if (!present) {
            throw Problem.INVALID.because(
                    "a %s key needs a %s. Add one with 'coseal identity %2$s' and 'coseal roster change', or start from 'coseal cluster init --%2$s'."
                            .formatted(spec.trust(), role));
        }
    }

    /** The nodes hear of it first, over the links that the change may end. */
    private void changeRoster(Signed approval, Membership next) {
        if (next.generation() != roster.generation() + 1) {
            throw Problem.CONFLICT.because("another change to the roster has overtaken this one. Propose it again.");
        }

        List<Integer> informed = backend.links().syncRoster(roster.history().then(approval));
        if (informed.isEmpty()) {
            throw Problem.UNAVAILABLE.because("no node took the new roster. See 'coseal cluster status'.");
        }
        Pause.of(Duration.ofMillis(500));
        backend.links()
                .awaitMesh(next.nodes().stream()
                        .map(Roster.NodeEntry::id)
                        .filter(informed::contains)
                        .toList());
    }

    private Api.Outcome carryOut(Signed approval, Proposal proposal) {
        String key = proposal.key().orElse("");
        if (proposal.act() instanceof Act.SignForCa act) {
            return new Api.Outcome(
                    Optional.empty(), Optional.of(backend.issuer().signApproved(approval, keys.get(key), act)));
        }
        if (proposal.act() instanceof Act.AdoptCa adoption) {
            backend.authorities().adopt(approval, key, adoption);
        } else if (proposal.act() instanceof Act.SetRoster change) {
            changeRoster(approval, change.membership());
            return new Api.Outcome(Optional.empty(), Optional.empty());
        }
        // An import waits for the client's shares.
        if (proposal.needsNoNodeYet()) {
            return new Api.Outcome(Optional.empty(), Optional.empty());
        }
        Signed attestation;
        if (proposal.act() instanceof Act.CreateKey order) {
            attestation = order.spec().custody().isPresent()
                    ? backend.sittings().epoch(approval)
                    : keys.create(approval, Optional.empty());
        } else if (proposal.act() instanceof Act.Reshare || proposal.act() instanceof Act.Refresh) {
            attestation = keys.get(key).spec().custody().isPresent()
                    ? backend.sittings().epoch(approval)
                    : backend.epochs().advance(approval);
        } else if (proposal.act() instanceof Act.ScheduleRefresh) {
            attestation = keys.schedule(approval, key);
        } else if (proposal.act() instanceof Act.SetPolicy) {
            attestation = keys.setPolicy(approval, key);
        } else {
            attestation = keys.clearQuarantine(approval);
        }
        return new Api.Outcome(Optional.of(attestation), Optional.empty());
    }
}
