package io.coseal.node;

import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.run.Quarantine;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.RefreshScheduleStore;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** The administrative acts that a node carries out alone. Repeating the latest one changes nothing. */
record Administration(
        LocalIdentity local,
        Roster roster,
        ShareStore shares,
        PolicyStore policies,
        RefreshScheduleStore schedules,
        Quarantine quarantine,
        AuditLog audit,
        Clock clock) {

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
            AuditEvent event = AuditEvent.administered(roster, history.changes().get(next));
            try {
                roster.follow(
                        new Roster.History(history.founding(), history.changes().subList(0, next + 1)));
            } catch (CosealException e) {
                // The links must still follow the changes that were good.
                if (next == before) {
                    throw e;
                }
                break;
            }
            audit.append(event);
        }
        return roster.generation() > before;
    }

    /** Gives this node's receipt. */
    synchronized Signed carryOut(Signed approval) {
        Proposal proposal = roster.approved(approval, clock.instant());
        if (proposal.act() instanceof Act.SetPolicy) {
            requireFor(shares.requireCommitted(proposal.key().orElseThrow()).key(), proposal);
            setPolicy(proposal, approval);
        } else if (proposal.act() instanceof Act.ScheduleRefresh) {
            KeyRecord key =
                    shares.requireCommitted(proposal.key().orElseThrow()).key();
            requireFor(key, proposal);
            if (key.spec().trust().isOffline()) {
                throw Problem.INVALID.because(
                        "a refresh of a custodian key takes its custodians, so it cannot run on a schedule");
            }
            schedules.accept(key.name(), approval);
        } else if (proposal.act() instanceof Act.ClearQuarantine) {
            clearQuarantine(proposal, approval);
        } else {
            throw Problem.INVALID.because("a node cannot carry out this act alone");
        }
        return local.sign(new Statement.Receipt(roster.cluster(), approval.digest()));
    }

    Signed terms(String key, Bytes nonce) {
        Optional<ShareStore.Stored> stored = shares.find(key);
        return local.sign(new Statement.Terms(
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
        PolicyStore.InForce current = policies.of(stored);
        if (current.approval().saysTheSameAs(approval)) {
            return;
        }
        if (proposal.sequence() <= current.sequence()) {
            throw Proposal.overtaken();
        }
        audit.append(AuditEvent.administered(roster, approval));
        policies.replace(key, approval);
    }

    private void clearQuarantine(Proposal proposal, Signed approval) {
        if (proposal.sequence() < quarantine.lastClearing()) {
            throw Proposal.overtaken();
        }
        if (proposal.sequence() > quarantine.lastClearing()) {
            audit.append(AuditEvent.administered(roster, approval));
            quarantine.clear(proposal.sequence());
        }
    }

    /** For a service that has lost them. */
    List<Signed> standingSchedules() {
        return shares.committed().stream()
                .flatMap(stored -> schedules.find(stored.key().name()).stream())
                .toList();
    }
}
