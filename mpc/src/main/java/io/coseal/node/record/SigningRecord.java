package io.coseal.node.record;

import io.coseal.node.acme.Finalization;
import io.coseal.node.acme.Jws;
import io.coseal.node.audit.AuditEntry;
import io.coseal.node.policy.PolicyRule;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Responders;
import io.coseal.wire.x509.SignedCrl;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Holds what a built-in CA's key is to sign against the record, and puts it there. Other keys are left alone. */
public final class SigningRecord {
    /** @param request the requester's word, with no signature but its own, which has been verified */
    public record Task(String key, Bytes message, ToBeSigned parsed, Signed request, Optional<Commission> commission) {
        private Bytes id() {
            return request.unverified(Statement.SignRequest.class).messageDigest();
        }

        private Entry.Origin origin() {
            return new Entry.Origin(
                    commission.map(Commission::caller),
                    commission.map(Commission::profile).orElseGet(this::usualProfile));
        }

        private String usualProfile() {
            ToBeSigned.Cert certificate = (ToBeSigned.Cert) parsed;
            return certificate.isForCa() ? "ca" : Responders.isOnlyForOcsp(certificate) ? "ocsp-responder" : "external";
        }
    }

    /** @param lines what the audit log says of this signature */
    public record Finished(Task task, Bytes signature, List<AuditEntry> lines) {}

    private final RecordDatabase database;
    private final EntryStore entries;
    private final SerialIndex serials;
    private final AuthorityIndex authorities;
    private final Clock clock;

    public SigningRecord(Roster roster, RecordDatabase database, Clock clock) {

        this.database = database;
        this.clock = clock;
        entries = new EntryStore(database);
        serials = new SerialIndex(database);
        authorities = new AuthorityIndex(database, roster);
    }

    /** @throws CosealException if the record rules it out */
    public void check(Task task) {
        if (!isBuiltIn(task)) {
            return;
        }
        if (task.parsed instanceof ToBeSigned.Cert certificate) {
            List<SerialIndex.Known> known = serials.find(task.key, certificate.serial());
            if (!known.stream().allMatch(other -> other.id().equals(task.id()))
                    || serials.revocation(task.key, certificate.serial()).isPresent()) {
                throw Problem.CONFLICT.because(
                        "serial " + certificate.serial() + " is another certificate's, or is revoked");
            }
            requireNotRetired(task.key, certificate);
            new CompromisedKeys(database, entries).requireNotAmong(certificate);
        } else if (task.parsed instanceof ToBeSigned.Crl crl) {
            CrlRules.requirePlain(crl, clock.instant());
            if (CrlPartitions.ofCrl(crl).isPresent() && !authorities.mayPartition(task.key)) {
                throw CrlRules.conflict(
                        "covers only a partition, which the administrators have not allowed. See 'coseal ca partition'.");
            }
            if (!entries.mayBeginCrl(task.key, CrlRules.numberOf(crl), task.id())) {
                throw CrlRules.conflict(
                        "has number " + CrlRules.numberOf(crl) + ", which does not rise above the last");
            }
            CrlRules.requireMatches(crl, serials.revoked(task.key, CrlPartitions.ofCrl(crl)), clock.instant());
        } else if (task.parsed instanceof ToBeSigned.OcspResponse) {
            throw Problem.REFUSED.because("a built-in CA's key signs no OCSP response. Its responder does.");
        }
    }

    /** Checks and stores in one step, before this node gives any part of the signature. False for any other key. */
    public boolean begin(Task task) {
        if (!isBuiltIn(task)) {
            return false;
        }
        database.durably(() -> {
            check(task);
            if (task.parsed instanceof ToBeSigned.Cert certificate) {
                task.commission.ifPresent(commission -> useOrder(commission, task));
                Entry draft = new Entry.Begun(task.key, task.message, task.request, task.origin());
                EntryCheck.requireFits(draft);
                add(task, certificate, draft);
            } else if (task.parsed instanceof ToBeSigned.Crl crl) {
                entries.beginCrl(task.key, CrlRules.numberOf(crl), task.id());
            }
        });
        return true;
    }

    /** In one step, and only for tasks that {@link #begin} has taken. */
    public void finishAll(List<Finished> all) {
        if (!all.isEmpty()) {
            database.durably(() -> all.forEach(each -> finish(each.task, each.signature, each.lines)));
        }
    }

    private void finish(Task task, Bytes signature, List<AuditEntry> lines) {
        if (task.parsed instanceof ToBeSigned.Cert certificate) {
            entries.removeDraft(task.id());
            Entry issued = new Entry.Issued(task.key, task.message, signature, task.origin());
            if (!entries.has(issued)) {
                lines.forEach(line -> serials.note(task.key, certificate.serial(), line));
            }
            add(task, certificate, issued);
        } else if (task.parsed instanceof ToBeSigned.Crl crl
                && CrlPartitions.ofCrl(crl).orElse(0) == 0) {
            // The other partitions' are made anew if they are lost, since no key that custodians hold has any.
            entries.putCrl(task.key, CrlRules.numberOf(crl), new SignedCrl(task.message, signature));
        }
    }

    private void requireNotRetired(String key, ToBeSigned.Cert certificate) {
        authorities
                .retiredCaOf(key)
                .filter(any -> certificate.isForCa() || !Responders.isOnlyForOcsp(certificate))
                .ifPresent(ca -> {
                    throw Problem.REFUSED.because("CA " + ca + " is retired, and only revokes. Issue from another CA.");
                });
    }

    private void useOrder(Commission commission, Task task) {
        if (commission.acme().isPresent()) {
            Finalization wanted =
                    Finalization.of(Jws.parse(commission.acme().get().finalization()));
            use(wanted.jws().digest(), wanted.order().expires(), task);
        } else {
            commission
                    .order()
                    .ifPresent(order -> use(
                            order.digest(),
                            order.unverified(CertificateOrder.class).expires(),
                            task));
        }
    }

    private void use(Bytes order, Instant expires, Task task) {
        PolicyRule.PROOF.require(
                serials.useOrder(order, task.id(), expires, clock.instant()),
                "the order has been used for another certificate. Sign a new one.");
    }

    private void add(Task task, ToBeSigned.Cert certificate, Entry entry) {
        entries.add(entry);
        boolean signed = entry instanceof Entry.Issued;
        serials.add(
                task.key,
                certificate,
                new SerialIndex.Known(
                        task.id(), signed, certificate.isForCa(), task.origin().caller()));
    }

    private boolean isBuiltIn(Task task) {
        return !authorities.casOf(task.key).isEmpty();
    }
}
