package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.SignedCrl;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/** Verifies entries, for a node and for the service alike. What has passed once passes for ever. */
public record EntryCheck(Roster roster, Clock clock) {
    /** @param keys those of its name that belong to a CA */
    public ToBeSigned.Cert verified(Entry.Issued entry, List<KeyRecord> keys) {
        requireFits(entry);
        requireSigned(entry.toBeSigned(), entry.signature(), keys, "a certificate");
        return ToBeSigned.Cert.onRecord(entry.toBeSigned());
    }

    public ToBeSigned.Cert verified(Entry.Begun entry, List<KeyRecord> keys) {
        requireFits(entry);
        requireCa(keys);
        Statement.SignRequest request = roster.read(entry.request(), Statement.SignRequest.class);
        if (!roster.wasSignedByACallerAlone(entry.request())
                || !request.key().equals(entry.key())
                || !request.messageDigest().equals(entry.id())) {
            throw Problem.REFUSED.because("no caller asked for this draft");
        }
        return ToBeSigned.Cert.onRecord(entry.toBeSigned());
    }

    public ToBeSigned.Crl verified(SignedCrl signed, List<KeyRecord> keys) {
        requireSigned(signed.toBeSigned(), signed.signature(), keys, "a CRL");
        if (ToBeSigned.parse(signed.toBeSigned().toArray()) instanceof ToBeSigned.Crl crl) {
            CrlRules.requirePlain(crl, clock.instant());
            if (CrlPartitions.ofCrl(crl).orElse(0) != 0) {
                throw Problem.REFUSED.because("a partition's CRL is not kept on record");
            }
            return crl;
        }
        throw Problem.REFUSED.because("what is given as a CRL is something else");
    }

    public Fact verified(Entry.Stated entry) {
        requireFits(entry);
        if (!roster.wasSignedByAServiceAlone(entry.signed())) {
            throw Problem.REFUSED.because("a record is not signed by the service");
        }
        Fact fact = roster.read(entry.signed(), Statement.Recorded.class).fact();
        if (fact instanceof Fact.Ca ca) {
            check(ca);
        } else if (fact instanceof Fact.Decision decision) {
            check(decision.approval());
        } else if (fact instanceof Fact.Revocations revocations) {
            revocations.entries().stream()
                    .filter(each -> !each.reason().isFinal())
                    .forEach(each -> requireNotAhead(each.time().toEpochMilli()));
            revocations
                    .approval()
                    .ifPresent(approval -> requireFor(revocations, roster.approvedOnce(approval.proposal())));
        }
        return fact;
    }

    /** Whether the administrators approved revoking the CA certificate with this id. */
    public boolean isApproved(Fact.Revocations fact, Bytes certificate) {
        return fact.approval()
                .filter(approval -> approval.act() instanceof Act.RevokeCa act
                        && Bytes.digestOf(act.toBeSigned().toArray()).equals(certificate))
                .filter(roster::stands)
                .isPresent();
    }

    public static CosealException needsQuorum(String serial) {
        return Problem.REFUSED.because(
                "certificate " + serial + " is a CA's, so revoking it needs the administrators' approval");
    }

    /** CONFLICT tells the service to bring the copies level, and try again. */
    public static void requireCa(List<KeyRecord> keys) {
        if (keys.isEmpty()) {
            throw Problem.CONFLICT.because("it knows of no built-in CA with that key");
        }
    }

    private void check(Fact.Ca ca) {
        KeyRecord key = roster.chartered(ca.keyRecord(), ca.keyCharter());
        Proposal charter = roster.approvedOnce(ca.charter().proposal());
        // A CA's addresses depend on the generation.
        if (charter.newCa()
                .filter(approved ->
                        approved.name().equals(ca.name()) && approved.key().equals(key.name()))
                .isEmpty()) {
            throw Problem.REFUSED.because("the administrators did not give CA " + ca.name() + " that key");
        }
        if (charter.newCa().orElseThrow().number() != ca.generation()) {
            throw Problem.REFUSED.because(
                    "CA " + ca.name() + " has no generation " + ca.generation() + " with that key");
        }
        requireNotAhead(ca.sequence());
    }

    /** A decision that only takes a permission away counts even if too few nodes were up to witness it. */
    private void check(Approval approval) {
        Proposal proposal = roster.approvedOnce(approval.proposal());
        if (proposal.act().setting().isEmpty()) {
            throw Problem.REFUSED.because("the approval is for an act that is not kept on record");
        }
        if (proposal.act().needsWitnesses() && !roster.wasWitnessed(approval)) {
            throw Problem.REFUSED.because(
                    "this act needs most nodes to have seen it approved. Start those that are down.");
        }
        requireNotAhead(proposal.sequence());
    }

    /** Otherwise the service could have any revocation logged under the names on some other approval. */
    private static void requireFor(Fact.Revocations fact, Proposal approved) {
        Revocation entry = fact.entries().get(0);
        if (!(approved.act() instanceof Act.RevokeCa act)
                || fact.entries().size() > 1
                || !approved.key().equals(Optional.of(fact.key()))
                || !ToBeSigned.Cert.onRecord(act.toBeSigned()).serial().equals(entry.serial())
                || act.reason() != entry.reason()) {
            throw Problem.REFUSED.because("the approval is for another revocation");
        }
    }

    /** One that is dated ahead would overtake all later ones. */
    private void requireNotAhead(long sequence) {
        if (sequence > clock.instant().plus(Statement.CLOCK_SKEW).toEpochMilli()) {
            throw Problem.REFUSED.because("a record is dated in the future. Check the clocks.");
        }
    }

    static void requireFits(Entry entry) {
        if (Json.bytes(entry).length > RecordSet.PAGE_BYTES) {
            throw Problem.TOO_LARGE.because("an entry of the record has at most 2 MiB");
        }
    }

    private static void requireSigned(Bytes toBeSigned, Bytes signature, List<KeyRecord> keys, String what) {
        requireCa(keys);
        if (keys.stream().noneMatch(key -> key.verifies(toBeSigned.toArray(), signature))) {
            throw Problem.REFUSED.because(
                    what + " is not signed with key " + keys.get(0).name());
        }
    }
}
