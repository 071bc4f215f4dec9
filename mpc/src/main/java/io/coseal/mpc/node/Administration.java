package io.coseal.mpc.node;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.mpc.audit.Event;
import io.coseal.wire.Act;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import io.coseal.wire.Proposal;
import io.coseal.wire.PublicIdentity;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.util.List;
import java.util.Optional;

/** The administrative acts that a node carries out alone. Repeating the latest one changes nothing. */
final class Administration {
    private final Roster roster;
    private final Seat seat;
    private final Schedules schedules;
    private final ShareStore shares;
    private final Policies policies;
    private final Quarantine quarantine;
    private final AuditLog audit;

    Administration(
            Seat seat,
            ShareStore shares,
            Policies policies,
            Schedules schedules,
            Quarantine quarantine,
            AuditLog audit) {
        this.seat = seat;
        this.roster = seat.roster();
        this.schedules = schedules;
        this.shares = shares;
        this.policies = policies;
        this.quarantine = quarantine;
        this.audit = audit;
    }

    static Event event(Roster roster, Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        return new Event.Administered(
                approval.id(), proposal.key(), Json.write(proposal.act()), approvers(roster, approval));
    }

    static List<String> approvers(Roster roster, Signed approval) {
        return approval.signersAmong(roster.administrators()).stream()
                .map(PublicIdentity::name)
                .toList();
    }

    /** An approval outlasts a refresh, which may come while it gathers signatures, but not a change of committee. */
    static void requireFor(KeyRecord key, Proposal proposal) {
        if (!proposal.key().equals(Optional.of(key.name()))
                || proposal.epoch() < key.epoch().since()
                || proposal.epoch() > key.epoch().number()) {
            throw Problem.REFUSED.because(
                    "the approval is not for epoch " + key.epoch().number() + " of key " + key.name());
        }
    }

    /** Gives whether the roster has changed. */
    synchronized boolean follow(Roster.History history) {
        int before = roster.generation();
        for (int next = before; next < history.changes().size(); next++) {
            Event event = event(roster, history.changes().get(next));
            try {
                roster.follow(
                        new Roster.History(history.founding(), history.changes().subList(0, next + 1)));
            } catch (CosealException e) {
                // The links must still be made anew for the changes that were good.
                if (next == before) {
                    throw e;
                }
                break;
            }
            audit.append(event);
        }
        return roster.generation() > before;
    }

    static CosealException overtaken() {
        return Problem.CONFLICT.because("a later act has overtaken this approval. Propose it again.");
    }

    /** Gives this node's receipt. */
    synchronized Signed carryOut(Signed approval) {
        Proposal proposal = roster.approved(approval);
        if (proposal.act() instanceof Act.SetPolicy) {
            requireFor(shares.requireCommitted(proposal.key().orElseThrow()).key(), proposal);
            setPolicy(proposal, approval);
        } else if (proposal.act() instanceof Act.ScheduleRefresh) {
            KeyRecord key =
                    shares.requireCommitted(proposal.key().orElseThrow()).key();
            requireFor(key, proposal);
            if (key.spec().custody().isPresent()) {
                throw Problem.INVALID.because(
                        "a refresh of a custodian key takes its custodians, so it cannot run on a schedule");
            }
            schedules.accept(key.name(), approval);
        } else if (proposal.act() instanceof Act.ClearQuarantine) {
            clearQuarantine(proposal, approval);
        } else {
            throw Problem.INVALID.because("a node cannot carry out this act alone");
        }
        return seat.sign(new Statement.Receipt(roster.cluster(), approval.digest()));
    }

    Signed terms(String key, Bytes nonce) {
        Optional<ShareStore.Stored> stored = shares.find(key);
        return seat.sign(new Statement.Terms(
                roster.cluster(),
                roster.current().fingerprint(),
                key,
                stored.map(held -> held.record().digest()).orElse(Bytes.EMPTY),
                stored.map(held -> policies.of(held).approval().digest()).orElse(Bytes.EMPTY),
                shares.hasPending(key),
                nonce));
    }

    /** An approval may have expired while this node was away. It still counts if an honest node took it in time. */
    synchronized void catchUp(Signed approval, Signed witnesses) {
        Proposal proposal = roster.approvedOnce(approval);
        KeyRecord key = shares.requireCommitted(proposal.key().orElse("")).key();
        if (!(proposal.act() instanceof Act.SetPolicy)
                || !roster.read(witnesses, Statement.Terms.class)
                        .proposalDigest()
                        .equals(approval.digest())
                || !key.hasAnHonestNodeAmong(roster.nodesThatSigned(witnesses))) {
            throw Problem.REFUSED.because("too few nodes vouch for this policy");
        }
        setPolicy(proposal, approval);
    }

    private void setPolicy(Proposal proposal, Signed approval) {
        ShareStore.Stored stored = shares.requireCommitted(proposal.key().orElseThrow());
        KeyRecord key = stored.key();
        if (key.spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("only a key of purpose ca has a policy");
        }
        Policies.InForce current = policies.of(stored);
        if (current.approval().statement().equals(approval.statement())) {
            return;
        }
        if (proposal.sequence() <= current.sequence()) {
            throw overtaken();
        }
        audit.append(event(roster, approval));
        policies.replace(key, approval);
    }

    private void clearQuarantine(Proposal proposal, Signed approval) {
        if (proposal.sequence() < quarantine.lastClearing()) {
            throw overtaken();
        }
        if (proposal.sequence() > quarantine.lastClearing()) {
            audit.append(event(roster, approval));
            quarantine.clear(proposal.sequence());
        }
    }
}
