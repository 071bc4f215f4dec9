package io.coseal.node.record;

import io.coseal.mpc.link.LabelledHash;
import io.coseal.node.audit.Attribution;
import io.coseal.node.audit.AuditEntry;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Responders;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.SignedCrl;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes entries into a node's record. Each is verified, and logged if it revokes or decides anything, before it is stored. */
public final class RecordKeeper {
    /** Stores an entry that has been verified, and adds what is to be logged of it to the list. */
    @FunctionalInterface
    private interface Addition {
        void apply(List<AuditEvent> log);
    }

    private final LocalIdentity local;
    private final RecordDatabase database;
    private final EntryStore entries;
    private final SerialIndex serials;
    private final AuthorityIndex authorities;
    private final EntryCheck check;
    private final RevocationCheck revokers;
    private final AuditLog audit;
    private final Clock clock;
    private final Consumer<Act.DeleteKey> eraser;

    /** @param eraser runs before a deletion is on record, so that one which a crash cuts short is sent again */
    public RecordKeeper(
            LocalIdentity local, RecordDatabase database, AuditLog audit, Consumer<Act.DeleteKey> eraser, Clock clock) {
        this.eraser = eraser;
        this.local = local;
        this.database = database;
        this.audit = audit;
        this.clock = clock;
        entries = new EntryStore(database);
        serials = new SerialIndex(database);
        authorities = new AuthorityIndex(database, local.roster());
        check = new EntryCheck(local.roster(), clock);
        revokers = new RevocationCheck(check, serials, authorities, clock);
    }

    public EntryStore entries() {
        return entries;
    }

    /** For entries that this node has missed. One that is refused does not keep the others out. */
    public void keep(List<Entry> given) {
        if (given.size() > RecordSet.MOST_PER_PAGE) {
            throw Problem.TOO_LARGE.because("a call holds at most " + RecordSet.MOST_PER_PAGE + " entries");
        }
        List<CosealException> refusals = new ArrayList<>();
        List<Addition> steps = new ArrayList<>();
        for (Entry entry : given) {
            try {
                if (!entries.has(entry)) {
                    steps.add(verify(entry));
                }
            } catch (CosealException e) {
                refusals.add(e);
            }
        }
        store(steps);
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
    }

    public Optional<AcmePolicy> acmePolicy(String ca) {
        return authorities.acmePolicy(ca);
    }

    public void keepCrl(String key, SignedCrl signed) {
        entries.putCrl(key, CrlRules.numberOf(check.verified(signed, authorities.keysNamed(key))), signed);
    }

    /**
     * For a revocation that a caller waits for. Gives this node's {@link Statement.History} of the serial.
     *
     * @param order the caller's {@link Statement.RevocationOrder}; without it, the service's word is taken
     */
    public Signed revoke(Entry.Stated entry, Optional<Signed> order) {
        Fact.Revocations fact = storeOrdered(entry, order, 1);
        return history(fact.key(), fact.entries().get(0).serial());
    }

    /** The same for many. Gives a receipt for the order, or with none for the entry. */
    public Signed revokeAll(Entry.Stated entry, Optional<Signed> order) {
        // An approved revocation is not held against any order, so a receipt for one would mean nothing.
        if (entry.fact() instanceof Fact.Revocations fact && fact.approval().isPresent()) {
            throw Problem.INVALID.because("an approved revocation is stored by itself");
        }
        storeOrdered(entry, order, Fact.Revocations.MOST_ENTRIES);
        return local.sign(new Statement.Receipt(
                local.roster().cluster(), order.orElse(entry.signed()).digest()));
    }

    /** For a decision that the administrators wait for. Gives a receipt, unless a later one has overtaken it. */
    public Signed decide(Entry.Stated entry) {
        if (!(check.verified(entry) instanceof Fact.Decision decision)) {
            throw Problem.INVALID.because("the call is not for a decision");
        }
        Signed approval = decision.approval().proposal();
        Proposal proposal = approval.unverified(Proposal.class);
        if (proposal.sequence() < authorities.sequenceOn(proposal.act())) {
            throw Proposal.overtaken();
        }
        store(List.of(decision(entry, approval)));
        return local.sign(new Statement.Receipt(local.roster().cluster(), approval.digest()));
    }

    /** A CA's charter may be years old when it is first put on record. All else must not have expired. */
    public Signed witness(Signed approval) {
        Proposal proposal = local.roster().standing(approval);
        if (proposal.newCa().isEmpty()) {
            proposal.requireTimely(clock.instant());
        }
        if (proposal.act() instanceof Act.DeleteKey deletion) {
            requireUnused(deletion.name());
        }
        return local.sign(new Statement.Witnessed(local.roster().cluster(), approval.digest()));
    }

    public Signed history(String key, String serial) {
        return local.sign(new Statement.History(
                local.roster().cluster(),
                authorities.casOf(key),
                serial,
                serials.revocation(key, serial),
                serials.history(key, serial)));
    }

    /** Of all that limits what this key signs. New holders must have the same as the dealers, one of whom is honest. */
    public byte[] digestFor(KeyRecord key) {
        LabelledHash hash = LabelledHash.of("record of a key");
        List<String> cas = key.spec().purpose() == KeySpec.Purpose.CA ? authorities.casOf(key.name()) : List.of();
        if (!cas.isEmpty()) {
            Stream<String> revoked = serials.revoked(key.name(), OptionalInt.empty()).stream()
                    .map(each -> each.entry().serial() + " " + each.entry().time() + " "
                            + each.entry().reason().gravity() + " "
                            + each.entry().reason().isFinal());
            for (List<String> part :
                    List.of(cas, authorities.settings(), serials.caSerials(key.name()), revoked.toList())) {
                hash.with(part.size());
                part.forEach(hash::with);
            }
            hash.with(entries.latestCrlNumber(key.name()).toByteArray());
        }
        return hash.digest();
    }

    private Fact.Revocations storeOrdered(Entry.Stated entry, Optional<Signed> order, int most) {
        if (!(check.verified(entry) instanceof Fact.Revocations fact)
                || fact.entries().size() > most) {
            throw Problem.INVALID.because("the call is not for one revocation");
        }
        EntryCheck.requireCa(authorities.keysNamed(fact.key()));
        if (fact.entries().stream()
                .anyMatch(each ->
                        Duration.between(each.time(), clock.instant()).abs().compareTo(Statement.CLOCK_SKEW) > 0)) {
            throw Problem.REFUSED.because("the revocation is not dated now. Check the clocks.");
        }
        Attribution by =
                fact.approval().isPresent() ? revokers.claimedIn(entry, fact) : revokers.authorize(entry, fact, order);
        store(List.of(revocations(entry, fact, by)));
        return fact;
    }

    /** Relying parties need its CRLs for as long as a certificate lasts that is not the CA's own or its responder's. */
    private void requireUnused(String key) {
        serials.unexpired(key, clock.instant()).stream()
                .flatMap(id -> entries.certificate(id).stream())
                .filter(certificate -> !certificate.isSelfIssued()
                        && !ToBeSigned.refusingMalformed(() -> Responders.isOnlyForOcsp(certificate)))
                .findFirst()
                .ifPresent(certificate -> {
                    throw Problem.CONFLICT.because("key " + key + " is in use: its certificate " + certificate.serial()
                            + " is valid until " + certificate.notAfter());
                });
    }

    private Addition verify(Entry entry) {
        if (entry instanceof Entry.Issued issued) {
            ToBeSigned.Cert certificate = check.verified(issued, authorities.keysNamed(issued.key()));
            return certificate(entry, issued.key(), certificate, issued.origin());
        } else if (entry instanceof Entry.Begun begun) {
            ToBeSigned.Cert certificate = check.verified(begun, authorities.keysNamed(begun.key()));
            return certificate(entry, begun.key(), certificate, begun.origin());
        }
        Entry.Stated stated = (Entry.Stated) entry;
        Fact fact = check.verified(stated);
        if (fact instanceof Fact.Revocations revocations) {
            EntryCheck.requireCa(authorities.keysNamed(revocations.key()));
            return revocations(stated, revocations, revokers.claimedIn(stated, revocations));
        } else if (fact instanceof Fact.Decision decision) {
            return decision(stated, decision.approval().proposal());
        }
        return log -> {
            entries.add(entry);
            authorities.add((Fact.Ca) fact);
        };
    }

    private Addition certificate(Entry entry, String key, ToBeSigned.Cert certificate, Entry.Origin origin) {
        boolean signed = entry instanceof Entry.Issued;
        boolean forCa = signed && ToBeSigned.refusingMalformed(certificate::isForCa);
        return log -> {
            entries.add(entry);
            serials.add(key, certificate, new SerialIndex.Known(entry.id(), signed, forCa, origin.caller()));
        };
    }

    private Addition revocations(Entry.Stated entry, Fact.Revocations fact, Attribution by) {
        revokers.requireApprovedIfForCa(fact);
        List<String> approvers = fact.approval()
                .map(Approval::proposal)
                .map(local.roster()::pastApproversOf)
                .orElse(List.of());
        String id = entry.signed().id();
        return log -> {
            entries.add(entry);
            for (Revocation revocation : fact.entries()) {
                Optional<Revocation> before = serials.revocation(fact.key(), revocation.serial());
                if (before.filter(held -> held.covers(revocation)).isEmpty()) {
                    serials.put(fact.key(), before.orElse(revocation).merge(revocation));
                    String act = Json.write(new AuditEvent.Revoked(revocation, by.toString()));
                    log.add(new AuditEvent.Administered(id, Optional.of(fact.key()), act, approvers));
                }
            }
        };
    }

    private Addition decision(Entry.Stated entry, Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        return log -> {
            entries.add(entry);
            if (proposal.sequence() > authorities.sequenceOn(proposal.act())) {
                authorities.put(proposal);
                AuditEvent event = AuditEvent.administered(local.roster(), approval);
                if (proposal.act() instanceof Act.DeleteKey deletion) {
                    audit.append(event);
                    eraser.accept(deletion);
                } else {
                    log.add(event);
                }
            }
        };
    }

    /** The log is written before the commit, so a crash can repeat a line but not lose one. */
    private void store(List<Addition> steps) {
        database.durably(() -> {
            List<AuditEvent> log = new ArrayList<>();
            steps.forEach(step -> step.apply(log));
            for (AuditEntry line : audit.append(log)) {
                if (line.event() instanceof AuditEvent.Administered event) {
                    event.revoked()
                            .ifPresent(revoked -> serials.note(
                                    event.key().orElseThrow(), revoked.entry().serial(), line));
                }
            }
        });
    }
}
