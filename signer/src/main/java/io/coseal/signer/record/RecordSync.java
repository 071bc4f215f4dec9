package io.coseal.signer.record;

import io.coseal.client.Api;
import io.coseal.node.call.Call;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.NodeReplies;
import io.coseal.signer.store.CaGeneration;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlNumbers;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Compares the database with each node's record, and copies what either lacks. It knows when the database can be relied on. */
@Component
public final class RecordSync {
    private static final Logger LOG = LoggerFactory.getLogger(RecordSync.class);

    /** A database can be put back under a running service. */
    private static final Duration INTERVAL = Duration.ofSeconds(20);

    /** At the start, the first node to answer may be one that was away. The others get this long to connect. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** So many may be new only because other requests are storing them just now. Fewer are copied in a moment anyway. */
    private static final int IN_FLIGHT = 32;

    /** How long each page of more than that keeps the service from answering. A node that stalls gains no more. */
    private static final Duration HOLD = Duration.ofSeconds(2);

    /** At the start, a node that fails halfway gets this many tries to give the rest before the service answers. */
    private static final int MOST_CUT_SHORT = 3;

    /**
     * @param read the nodes that have nothing more to give
     * @param behind those that are up, and may still lack something
     * @param passedOver how many entries did not verify
     * @param more whether another round would copy more
     */
    public record Round(List<Integer> read, List<Integer> behind, long passedOver, boolean more) {}

    private final NodeClient client;
    private final KeyRegistry keys;
    private final RecordImporter importer;
    private final EntryMaker maker;
    private final Clock clock;

    private final AtomicLong recovered = new AtomicLong();
    private volatile boolean started;
    private volatile Deadline behindUntil = Deadline.after(Duration.ZERO);
    private volatile Deadline due = Deadline.after(Duration.ZERO);
    private Optional<Deadline> graceEnd = Optional.empty();
    private int roundsCutShort;

    public RecordSync(NodeClient client, KeyRegistry keys, RecordImporter importer, EntryMaker maker, Clock clock) {
        this.client = client;
        this.keys = keys;
        this.importer = importer;
        this.maker = maker;
        this.clock = clock;
    }

    public boolean isCaughtUp() {
        return started && behindUntil.hasPassed();
    }

    /** Empty while the database fails, so that the nodes' status can still be told. */
    public Optional<Api.RecordStatus> status() {
        try {
            return Optional.of(new Api.RecordStatus(
                    isCaughtUp(), recovered.get(), importer.settings().needsQuorumToRevokeCas()));
        } catch (DataAccessException e) {
            return Optional.empty();
        }
    }

    void runSoon() {
        due = Deadline.after(Duration.ZERO);
    }

    @Scheduled(initialDelay = 500, fixedDelay = 500)
    void runIfDue() {
        if (due.hasPassed() && !client.up().isEmpty()) {
            run(/* withKeys= */ !started);
        }
    }

    /** @param withKeys whether to compare the keys and policies too, which is done anyway if the database is behind */
    public synchronized Round run(boolean withKeys) {
        due = Deadline.after(started ? INTERVAL : Duration.ZERO);
        List<NodeCopy> copies = copies();
        List<Integer> read = new ArrayList<>();
        List<Bytes> own = importer.entries().digests();
        boolean cutShort = false;
        for (NodeCopy copy : copies) {
            if (pull(copy, own)) {
                read.add(copy.node());
            }
            if (copy.pulled() > 0) {
                cutShort |= !read.contains(copy.node());
                own = importer.entries().digests();
            }
        }
        if (withKeys || copies.stream().anyMatch(copy -> copy.pulled() > 0)) {
            catchUpOnKeys();
        }
        roundsCutShort = cutShort ? roundsCutShort + 1 : 0;
        if (!cutShort || roundsCutShort >= MOST_CUT_SHORT) {
            noteRead(read);
        }
        if (started && !maker.recordCas().isEmpty()) {
            own = importer.entries().digests();
        }
        return push(copies, own, read, cutShort);
    }

    /**
     * Skips the numbers of CRLs that nodes began to sign. Nothing proves them, so they are taken only when needed, and only
     * while they leave room at a node whose clock is slow.
     */
    void skipBegunCrlNumbers() {
        BigInteger highest = CrlNumbers.highest(clock.instant().minus(Statement.CLOCK_SKEW.multipliedBy(2)));
        List<NodeCopy> copies = copies();
        for (CaGeneration issuer : importer.cas().all()) {
            copies.stream()
                    .map(copy -> copy.crlOf(issuer.key()).begun())
                    .filter(number -> number.compareTo(highest) < 0)
                    .max(Comparator.naturalOrder())
                    .ifPresent(number -> importer.cas().skipCrlNumbers(issuer.ca(), number));
        }
    }

    private List<NodeCopy> copies() {
        NodeReplies replies = client.callAll(client.up(), new Call.OnRecord(new RecordCall.Summarize()));
        if (!replies.refusals().isEmpty()) {
            LOG.warn(
                    "Cannot compare records: {}",
                    NodeReplies.describe(replies.refusals()).getMessage());
        }
        return replies.of(Reply.Holdings.class).entrySet().stream()
                .map(reply -> new NodeCopy(
                        call -> client.call(reply.getKey(), call), reply.getKey(), reply.getValue(), importer))
                .toList();
    }

    private boolean pull(NodeCopy copy, List<Bytes> own) {
        try {
            copy.pull(own, () -> behindUntil = copy.pulled() > IN_FLIGHT ? Deadline.after(HOLD) : behindUntil);
            return true;
        } catch (CosealException e) {
            LOG.warn("Could not read the record of node {}: {}", copy.node(), e.getMessage());
            return false;
        } finally {
            if (copy.pulled() > 0) {
                Level level = started && copy.pulled() <= IN_FLIGHT ? Level.INFO : Level.WARN;
                LOG.atLevel(level)
                        .log("Took {} entries that the database lacked from node {}", copy.pulled(), copy.node());
                count(copy.pulled());
            }
        }
    }

    private Round push(List<NodeCopy> copies, List<Bytes> own, List<Integer> read, boolean cutShort) {
        List<Integer> lagging = new ArrayList<>(client.up());
        boolean more = cutShort;
        for (NodeCopy copy : copies) {
            try {
                if (!copy.push(own)) {
                    more = true;
                } else if (copy.refusal().isEmpty()) {
                    lagging.remove((Integer) copy.node());
                }
                copy.refusal().ifPresent(e -> LOG.warn("A node does not take all of the record: {}", e.getMessage()));
            } catch (CosealException e) {
                LOG.warn("Could not give the record to node {}: {}", copy.node(), e.getMessage());
            }
        }
        due = Deadline.after(started && !more ? INTERVAL : Duration.ZERO);
        return new Round(
                read, lagging, copies.stream().mapToLong(NodeCopy::passedOver).sum(), more);
    }

    private void noteRead(List<Integer> read) {
        if (!started && !read.isEmpty()) {
            graceEnd = graceEnd.or(() -> Optional.of(Deadline.after(GRACE)));
            started = read.containsAll(importer.roster().nodeIds())
                    || graceEnd.orElseThrow().hasPassed();
        }
    }

    private void catchUpOnKeys() {
        int before = keys.all().size();
        keys.catchUp();
        count(keys.all().size() - before);
    }

    private void count(long found) {
        recovered.addAndGet(started ? 0 : found);
    }
}
