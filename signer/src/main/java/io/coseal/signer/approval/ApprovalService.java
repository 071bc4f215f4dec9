package io.coseal.signer.approval;

import io.coseal.client.Api;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.SittingCoordinator;
import io.coseal.signer.store.ProposalRepository;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.List;
import org.springframework.stereotype.Component;

/**
 * Gathers administrators' signatures on proposals, and carries each out at its quorum. This is a
 * convenience: the nodes count the signatures for themselves.
 */
@Component
public record ApprovalService(
        Roster roster,
        ProposalRepository repository,
        KeyRegistry keys,
        ProposalExecutor executor,
        ProposalClaims claims,
        SittingCoordinator sittings,
        RenewalScheduler renewals,
        Clock clock) {
    private static final int MOST_OPEN = 100;

    public List<Api.ProposalEntry> list(boolean onlyOpen) {
        return repository.list(onlyOpen);
    }

    public Api.ProposalEntry get(String id) {
        return repository
                .find(id)
                .orElseThrow(() ->
                        Problem.NOT_FOUND.because("there is no proposal " + id + ". See 'coseal approval list'."));
    }

    public Api.ProposalEntry submit(Signed signed) {
        roster.callerOf(signed);
        Proposal proposal = roster.read(signed, Proposal.class);
        proposal.requireTimely(clock.instant());
        if (repository.find(signed.id()).isEmpty()) {
            requireWorthAsking(signed, proposal);
        }
        Signed merged = repository.merge(signed.verifiedAmong(roster.callers()), proposal.expires());
        if (merged.signersAmong(roster.administrators()).size() >= roster.quorum() && repository.claim(signed.id())) {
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
        repository.lapse(id, expired ? Api.ProposalState.EXPIRED : Api.ProposalState.FAILED, why);
    }

    private void run(Signed approval, Proposal proposal) {
        try {
            repository.done(approval.id(), claims.holding(approval.id(), () -> executor.execute(approval, proposal)));
        } catch (RuntimeException e) {
            if (e instanceof CosealException known && known.problem() == Problem.WAITING) {
                repository.park(approval.id(), known.getMessage());
                return;
            }
            repository.failed(
                    approval.id(), e instanceof CosealException known ? known.getMessage() : "See the service's log.");
            throw e;
        }

        // A new CA then has a CRL and an OCSP responder before anyone relies on it.
        renewals.forgetFailures();
        if (proposal.act() instanceof Act.SignForCa || proposal.act() instanceof Act.AdoptCa) {
            renewals.renewDue();
        }
    }

    public Api.ProposalEntry reject(String id, Principal caller, String reason) {
        caller.requireAdministrator("reject a proposal");
        repository.reject(get(id).id(), "By " + caller.name() + (reason.isBlank() ? "." : ": " + Text.brief(reason)));
        Api.ProposalEntry entry = get(id);
        if (entry.state() != Api.ProposalState.REJECTED) {
            throw Problem.CONFLICT.because("proposal " + id + " is " + entry.state() + " already");
        }
        sittings.withdraw(id);
        return entry;
    }

    /** Spares the administrators what is sure to fail. Others' proposals cannot crowd out their own. */
    private void requireWorthAsking(Signed signed, Proposal proposal) {
        if (signed.signersAmong(roster.administrators()).isEmpty()
                && repository.list(true).size() >= MOST_OPEN) {
            throw Problem.BUSY.because(MOST_OPEN + " proposals wait already. Have some approved or rejected first.");
        }
        proposal.key().ifPresent(proposal.act() instanceof Act.CreateKey ? keys::requireUnused : keys::entry);
        executor.retirements().require(proposal.act());
        if (proposal.act() instanceof Act.CreateKey order) {
            requireMachines(order.spec(), order.nodes());
        }
        if (proposal.act() instanceof Act.Reshare order) {
            requireMachines(order.spec(), order.nodes());
        }
        if (proposal.act() instanceof Act.SignForCa act) {
            ToBeSigned.parse(act.toBeSigned().toArray());
        }
        if (proposal.act() instanceof Act.AddCredential act
                && roster.current().memberNamed(act.credential().name()).isPresent()) {
            throw Problem.CONFLICT.because(
                    act.credential().name() + " is in the roster. Choose another name for the credential.");
        }
    }

    private void requireMachines(KeySpec spec, List<Integer> nodes) {
        nodes.forEach(roster::node);
        Membership members = roster.current();
        members.missingFor(spec).ifPresent(helper -> {
            throw Problem.INVALID.because(
                    "a %s key needs a %s. Add one with 'coseal identity %2$s' and 'coseal roster change', or start from 'coseal cluster init --%2$s'.%3$s"
                            .formatted(
                                    spec.trust(),
                                    helper,
                                    helper == Helper.PROVIDER ? " Or choose --preprocessing nodes." : ""));
        });
        if (!members.custodians()
                .containsAll(spec.custody().map(CustodianCommittee::custodians).orElse(List.of()))) {
            throw Problem.INVALID.because(
                    "not all of the key's custodians are in the roster. Name others with --custodians.");
        }
    }
}
