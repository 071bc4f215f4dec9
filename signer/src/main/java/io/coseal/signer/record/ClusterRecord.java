package io.coseal.signer.record;

import io.coseal.node.call.Call;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.NodeReplies;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.springframework.stereotype.Component;

/** Writes to the nodes' record. What a caller waits for goes to the nodes first, and to the database after them. */
@Component
public final class ClusterRecord implements NodeRecord {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
    private static final Duration LONGEST_HANDOVER = Duration.ofMinutes(15);

    /** Leaves most of a node's places for calls to signing. */
    private final Semaphore places = new Semaphore(8, true);

    private final NodeClient nodes;
    private final RecordSync sync;
    private final EntryMaker maker;
    private final RecordImporter importer;

    public ClusterRecord(NodeClient nodes, RecordSync sync, EntryMaker maker, RecordImporter importer) {
        this.nodes = nodes;
        this.sync = sync;
        this.maker = maker;
        this.importer = importer;
    }

    @Override
    public boolean isCaughtUp() {
        return sync.isCaughtUp();
    }

    @Override
    public void awaitCaughtUp() {
        Deadline end = Deadline.after(LONGEST_WAIT);
        while (!sync.isCaughtUp()) {
            if (nodes.up().isEmpty()) {
                throw Problem.UNAVAILABLE.because(
                        "no node has been up since the service started, so it cannot tell whether its"
                                + " database is up to date. Start the nodes.");
            } else if (end.hasPassed()) {
                throw Problem.UNAVAILABLE.because(
                        "the service is catching up with the nodes' record. Try again later.");
            }
            Pause.of(Duration.ofMillis(20));
        }
    }

    @Override
    public List<Integer> catchUp() {
        return sync.run(/* withKeys= */ true).behind();
    }

    @Override
    public void repair() {
        maker.reconcileRevocations();
        catchUp();
        sync.skipBegunCrlNumbers();
    }

    @Override
    public void handOver() {
        repair();
        Deadline end = Deadline.after(LONGEST_HANDOVER);
        boolean more = true;
        while (more && !end.hasPassed()) {
            more = sync.run(/* withKeys= */ false).more();
        }
    }

    @Override
    public void publishCas() {
        maker.recordCas().forEach(entry -> askAll(new RecordCall.KeepEntries(List.of(entry))));
    }

    @Override
    public void share(Bytes digest) {
        importer.entries()
                .find(Entry.Kind.CERTIFICATE, digest)
                .ifPresent(entry -> nodes.tellAll(new Call.OnRecord(new RecordCall.KeepEntries(List.of(entry)))));
    }

    @Override
    public List<Signed> revoke(Fact.Revocations fact, Optional<Signed> order) {
        Entry.Stated entry = maker.state(fact);
        return store(entry, new RecordCall.Revoke(entry, order));
    }

    @Override
    public List<Signed> revokeAll(Fact.Revocations fact, Optional<Signed> order) {
        Entry.Stated entry = maker.state(fact);
        return store(entry, new RecordCall.RevokeAll(entry, order));
    }

    private List<Signed> store(Entry.Stated entry, RecordCall call) {
        NodeReplies replies = askAll(call);
        if (refusals(replies, Problem.CONFLICT) > 0) {
            catchUp();
            replies = askAll(call);
        }
        // A node that only fails, as with a full disk, must not keep the revocation out of OCSP.
        if (refusals(replies, Problem.REFUSED) > replies.attestations().size()) {
            throw replies.failure();
        }
        importer.keep(entry);
        requireAllStored(replies);
        return replies.attestations();
    }

    @Override
    public List<Signed> confirm(String key, Revocation revocation) {
        RecordCall call = new RecordCall.AttestHistory(key, revocation.serial());
        NodeReplies replies = askAll(call);
        if (!lacking(replies, revocation).isEmpty()) {
            repair();
            replies = askAll(call);
        }
        requireAllStored(replies);
        if (!lacking(replies, revocation).isEmpty()) {
            throw notStored(
                    "the revocation", NodeReplies.name(lacking(replies, revocation)) + ": see the service's log");
        }
        return replies.attestations();
    }

    /** Each node's signed {@link Statement.History}. */
    public List<Signed> history(String key, String serial) {
        return askAll(new RecordCall.AttestHistory(key, serial)).attestations();
    }

    /** For an act that has a {@link Act#setting}. Gives the nodes' receipts. */
    public Signed decide(Signed approval) {

        Entry.Stated entry = maker.state(new Fact.Decision(maker.witnessed(approval)));
        NodeReplies replies = askAll(new RecordCall.Decide(entry));
        if (replies.attestations().isEmpty() && !replies.refusals().isEmpty()) {
            throw replies.failure();
        }
        importer.keep(entry);
        Roster roster = importer.roster();
        return replies.attesting(new Statement.Receipt(roster.cluster(), approval.digest()), roster)
                .orElseThrow(() -> notStored("the decision", "no node is up"));
    }

    private NodeReplies askAll(RecordCall call) {
        places.acquireUninterruptibly();
        try {
            return nodes.callAll(nodes.up(), new Call.OnRecord(call));
        } finally {
            places.release();
        }
    }

    /** A node that has gone down meanwhile is one that cannot be reached, and catches up later. */
    private static void requireAllStored(NodeReplies replies) {
        if (!replies.refusals().isEmpty()) {
            throw notStored(
                    "the revocation", NodeReplies.describe(replies.refusals()).getMessage());
        } else if (!replies.silent().isEmpty()) {
            throw notStored("the revocation", "no answer came from " + NodeReplies.name(replies.silent()));
        }
    }

    private static List<Integer> lacking(NodeReplies replies, Revocation revocation) {
        return replies.of(Reply.Attestation.class).entrySet().stream()
                .filter(reply -> reply.getValue()
                        .signed()
                        .ifReadable(Statement.History.class)
                        .flatMap(Statement.History::revocation)
                        .filter(held -> held.covers(revocation))
                        .isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    private static long refusals(NodeReplies replies, Problem problem) {
        return replies.refusals().values().stream()
                .filter(refusal -> refusal.problem() == problem)
                .count();
    }

    private static CosealException notStored(String what, String why) {
        return Problem.UNAVAILABLE.because(what + " counts at the service, but not every node has stored it (" + why
                + "). Mend that, and repeat this.");
    }
}
