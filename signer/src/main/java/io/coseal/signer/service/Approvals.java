package io.coseal.signer.service;

import io.coseal.client.Api;
import io.coseal.mpc.policy.ToBeSigned;
import io.coseal.signer.ca.Authorities;
import io.coseal.signer.ca.Issuer;
import io.coseal.signer.ca.Upkeep;
import io.coseal.signer.nodes.Keys;
import io.coseal.signer.store.ProposalTable;
import io.coseal.wire.Act;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Proposal;
import io.coseal.wire.PublicIdentity;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;
import io.coseal.wire.Text;
import java.util.List;
import java.util.Optional;

/**
 * Gathers administrators' signatures on proposals, and carries each out at its quorum. This is a
 * convenience: the nodes count the signatures for themselves.
 */
public final class Approvals {
    private static final int MOST_OPEN = 100;

    private final Roster roster;
    private final ProposalTable table;
    private final Keys keys;
    private final Authorities authorities;
    private final Issuer issuer;
    private final Upkeep upkeep;

    Approvals(Roster roster, ProposalTable table, Keys keys, Authorities authorities, Issuer issuer, Upkeep upkeep) {
        this.authorities = authorities;
        this.roster = roster;
        this.table = table;
        this.keys = keys;
        this.issuer = issuer;
        this.upkeep = upkeep;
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
        Roster.requireUnexpired("proposal", proposal.expires(), Proposal.LIFETIME);
        if (table.find(signed.id()).isEmpty()) {
            requireWorthAsking(signed, proposal);
        }
        Signed merged = table.merge(signed.verifiedAmong(roster.callers()), proposal.expires());
        if (merged.signersAmong(roster.administrators()).size() >= roster.quorum() && table.claim(signed.id())) {
            try {
                table.done(signed.id(), carryOut(merged, proposal));
            } catch (RuntimeException e) {
                table.failed(
                        signed.id(),
                        e instanceof CosealException known ? known.getMessage() : "See the service's log.");
                throw e;
            }
            // A new CA then has a CRL and an OCSP responder before anyone relies on it.
            upkeep.forgetFailures();
            if (proposal.act() instanceof Act.SignForCa || proposal.act() instanceof Act.AdoptCa) {
                upkeep.run();
            }
        }
        return get(signed.id());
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
            order.nodes().forEach(roster::node);
        }
        if (proposal.act() instanceof Act.SignForCa act) {
            ToBeSigned.parse(act.toBeSigned().toArray());
        }
    }

    private Api.Outcome carryOut(Signed approval, Proposal proposal) {
        String key = proposal.key().orElse("");
        if (proposal.act() instanceof Act.SignForCa act) {
            return new Api.Outcome(Optional.empty(), Optional.of(issuer.signApproved(approval, keys.get(key), act)));
        }
        if (proposal.act() instanceof Act.AdoptCa adoption) {
            authorities.adopt(approval, key, adoption);
        }
        // An import waits for the client's shares.
        if (proposal.needsNoNodeYet()) {
            return new Api.Outcome(Optional.empty(), Optional.empty());
        }
        Signed attestation;
        if (proposal.act() instanceof Act.CreateKey) {
            attestation = keys.create(approval, Optional.empty());
        } else if (proposal.act() instanceof Act.SetPolicy) {
            attestation = keys.setPolicy(approval, key);
        } else {
            attestation = keys.clearQuarantine(approval);
        }
        return new Api.Outcome(Optional.of(attestation), Optional.empty());
    }
}
