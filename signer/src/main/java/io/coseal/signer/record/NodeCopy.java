package io.coseal.signer.record;

import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Bucket;
import io.coseal.node.record.CrlState;
import io.coseal.node.record.Entry;
import io.coseal.node.record.RecordSet;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.SignedCrl;
import java.math.BigInteger;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One node's copy of the record, as it has just described it. The node may lie, and may try to keep the service waiting. */
final class NodeCopy {
    /** A node gets this long to give something new, and a little more for each entry that verifies. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final Duration PER_ENTRY = Duration.ofMillis(20);

    /** Then the others get their turn. */
    private static final Duration PUSH_TIME = Duration.ofSeconds(10);

    private final Function<CallEnvelope, Reply> line;
    private final int node;
    private final Reply.Holdings holdings;
    private final RecordImporter importer;
    private long pulled;
    private long passedOver;
    private Optional<CosealException> refusal = Optional.empty();

    /** @param line throws what the node refuses */
    NodeCopy(Function<CallEnvelope, Reply> line, int node, Reply.Holdings holdings, RecordImporter importer) {
        this.line = line;
        this.node = node;
        this.holdings = holdings;
        this.importer = importer;
    }

    int node() {
        return node;
    }

    /** How many entries and CRLs it had that the database lacked. */
    long pulled() {
        return pulled;
    }

    /** How many that it gave were of no use. */
    long passedOver() {
        return passedOver;
    }

    /** Why it turned down something that the database has. */
    Optional<CosealException> refusal() {
        return refusal;
    }

    CrlState crlOf(String key) {
        return holdings.crls().stream()
                .filter(state -> state.key().equals(key))
                .findFirst()
                .orElse(new CrlState(key, BigInteger.ZERO, BigInteger.ZERO));
    }

    /**
     * @param own the digests of the database's buckets
     * @param onProgress runs after each page that had something new
     */
    void pull(List<Bytes> own, Runnable onProgress) {
        Deadline start = Deadline.after(PATIENCE);
        for (Bucket bucket : differing(own)) {
            List<Bytes> wanted = isInTime(start, bucket)
                    ? without(ids(bucket), importer.entries().ids(bucket))
                    : List.of();
            while (!wanted.isEmpty() && isInTime(start, bucket)) {
                List<Bytes> asked = wanted.subList(0, Math.min(wanted.size(), RecordSet.MOST_PER_PAGE));
                int covered = pullPage(bucket.kind(), asked, onProgress);
                wanted = wanted.subList(Math.max(1, Math.min(covered, asked.size())), wanted.size());
            }
        }
        for (CaGeneration issuer : importer.cas().all()) {
            pullCrl(issuer);
        }
    }

    /** A CA with a damaged row must not keep the service from starting for the others. */
    private void pullCrl(CaGeneration issuer) {
        BigInteger before = ownCrlNumber(issuer);
        if (crlOf(issuer.key()).signed().compareTo(before) > 0) {
            SignedCrl crl =
                    call(new RecordCall.ReadCrl(issuer.key()), Reply.Crl.class).crl();
            try {
                importer.keepCrl(issuer, crl);
            } catch (CosealException e) {
                if (e.problem() != Problem.INTERNAL) {
                    throw e;
                }
                passedOver++;
            }
            pulled += ownCrlNumber(issuer).compareTo(before) > 0 ? 1 : 0;
        }
    }

    /** False if the time was up first. */
    boolean push(List<Bytes> own) {
        Deadline end = Deadline.after(PUSH_TIME);
        for (Bucket bucket : differing(own)) {
            List<Bytes> lacking = without(importer.entries().ids(bucket), ids(bucket));
            while (!lacking.isEmpty() && !end.hasPassed()) {
                RecordSet.Page page = importer.entries().page(bucket.kind(), lacking);
                offer(CallEnvelope.of(new Call.OnRecord(new RecordCall.KeepEntries(page.entries()))));
                lacking = lacking.subList(page.covered(), lacking.size());
            }
            if (end.hasPassed()) {
                return false;
            }
        }
        for (CaGeneration issuer : importer.cas().all()) {
            if (crlOf(issuer.key()).signed().compareTo(ownCrlNumber(issuer)) < 0) {
                SignedCrl crl = SignedCrl.split(
                        importer.cas().crlBytes(issuer.key(), 0).orElseThrow().toArray());
                offer(new CallEnvelope(
                        new Call.OnRecord(new RecordCall.KeepCrl(issuer.key(), crl.signature())),
                        crl.toBeSigned().toArray()));
            }
        }
        return true;
    }

    /** Gives how many of the ids the node has answered for. */
    private int pullPage(Entry.Kind kind, List<Bytes> asked, Runnable onProgress) {
        RecordSet.Page page = call(new RecordCall.ReadEntries(kind, Bucket.join(asked)), Reply.Entries.class)
                .page();
        Set<Bytes> due = new HashSet<>(asked);
        int stored = importer.keepValid(page.entries().stream()
                .filter(entry -> entry.kind() == kind && due.remove(entry.id()))
                .toList());
        passedOver += page.entries().size() - stored;
        // A node has seen the request for each certificate that it signed, and could offer drafts of them all.
        if (stored > 0 && kind != Entry.Kind.DRAFT) {
            pulled += stored;
            onProgress.run();
        }
        return page.covered();
    }

    /** A refusal is for one entry, and must not keep the later ones from the node. */
    private void offer(CallEnvelope envelope) {
        try {
            call(envelope, Reply.Done.class);
        } catch (CosealException e) {
            if (EnumSet.of(Problem.UNAVAILABLE, Problem.BUSY, Problem.INTERNAL).contains(e.problem())) {
                throw e;
            }
            refusal = refusal.or(() -> Optional.of(e));
        }
    }

    private List<Bucket> differing(List<Bytes> own) {
        List<Bytes> theirs = holdings.digests();
        return IntStream.range(0, own.size())
                .filter(i -> i >= theirs.size() || !theirs.get(i).equals(own.get(i)))
                .mapToObj(Bucket.ALL::get)
                .toList();
    }

    /** Drafts come last, and can wait for the next round. */
    private boolean isInTime(Deadline start, Bucket bucket) {
        boolean late = start.plus(PER_ENTRY.multipliedBy(pulled)).hasPassed();
        if (late && bucket.kind() != Entry.Kind.DRAFT) {
            throw Problem.UNAVAILABLE.because("it is too slow, or gives entries that do not verify");
        }
        return !late;
    }

    private BigInteger ownCrlNumber(CaGeneration issuer) {
        return importer.cas()
                .crl(issuer.key())
                .map(CaRepository.StoredCrl::number)
                .orElse(BigInteger.ZERO);
    }

    private List<Bytes> ids(Bucket bucket) {
        return Bucket.split(
                call(new RecordCall.ListIds(bucket), Reply.Result.class).bytes());
    }

    private <T extends Reply> T call(RecordCall request, Class<T> answer) {
        return call(CallEnvelope.of(new Call.OnRecord(request)), answer);
    }

    private <T extends Reply> T call(CallEnvelope envelope, Class<T> answer) {
        return Optional.of(line.apply(envelope))
                .filter(answer::isInstance)
                .map(answer::cast)
                .orElseThrow(() -> Problem.UNAVAILABLE.because("it gave no proper answer"));
    }

    private static List<Bytes> without(List<Bytes> all, List<Bytes> some) {
        Set<Bytes> seen = new HashSet<>(some);
        return all.stream().filter(seen::add).toList();
    }
}
