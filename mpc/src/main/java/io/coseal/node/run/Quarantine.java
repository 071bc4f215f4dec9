package io.coseal.node.run;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sets of nodes in which a check has failed, and as sets of one the nodes that a combiner has named.
 * Each retry would give a cheater another guess.
 */
public final class Quarantine {
    private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);

    /** For each trust model. A large committee has more sets than any disk could list. */
    public static final int MOST_SETS = 128;

    private static final int LONGEST_REASON = 500;

    /** @param trust absent in files of the first release */
    private record Held(List<Integer> nodes, Instant since, String reason, Optional<TrustModel> trust) {
        Incidents.QuarantinedSet set() {
            return new Incidents.QuarantinedSet(
                    nodes, trust.orElse(nodes.size() == 1 ? TrustModel.COMBINER : TrustModel.MAJORITY));
        }
    }

    @FormatVersion(1)
    private record Stored(long lastClearing, List<Held> sets) {}

    private final Path file;
    private final AuditLog audit;
    private final Clock clock;
    private Stored state;

    public Quarantine(Path file, AuditLog audit, Clock clock) {
        this.clock = clock;
        this.file = file;
        this.audit = audit;
        state = Files.exists(file) ? DurableFiles.read(file, Stored.class) : new Stored(0, List.of());
    }

    public synchronized List<Incidents.QuarantinedSet> sets() {
        return state.sets.stream().map(Held::set).toList();
    }

    public void requireClear(NodeSet members, TrustModel trust) {
        List<Incidents.QuarantinedSet> sets = sets();
        for (Incidents.QuarantinedSet set : sets) {
            if (set.bars(members.ids(), trust)) {
                throw refusal(
                        set.isOfOneNode()
                                ? "the combiner has named node " + set.nodes().get(0)
                                        + " as a cheater. Move its keys off it"
                                : "nodes " + members
                                        + " are quarantined as a set, since a check failed among them. Find the cause in their logs");
            }
        }
        if (sets.stream().filter(set -> set.trust() == trust).count() >= MOST_SETS) {
            throw refusal("checks have failed in " + MOST_SETS + " sets of nodes. Find the cause in their logs");
        }
    }

    /**
     * Quarantines the set if the failure shows cheating. Silence and disagreement do not.
     *
     * @param members those of the run, or some of them
     */
    public synchronized void judge(RunSubject run, NodeSet members, RuntimeException failure) {
        if (failure instanceof CheatingException cheat) {
            List<NodeSet> named = run.nodes().stream()
                    .filter(cheat.culprits()::contains)
                    .map(NodeSet::of)
                    .toList();
            String reason = Text.brief(String.valueOf(failure.getMessage()), LONGEST_REASON);
            (named.isEmpty() ? List.of(members) : named).forEach(set -> hold(set, run.trust(), reason));
        }
    }

    public synchronized long lastClearing() {
        return state.lastClearing;
    }

    /** An approval that the service held back does not cover what failed after it was proposed. */
    public synchronized void clear(long sequence) {
        Predicate<Held> later = held -> held.since.toEpochMilli() > sequence;
        save(sequence, state.sets.stream().filter(later).toList());
    }

    private void hold(NodeSet members, TrustModel trust, String reason) {
        Held held = new Held(members.ids(), clock.instant(), reason, Optional.of(trust));
        if (!sets().contains(held.set())) {
            LOG.error("Quarantining nodes {}: {}", members, reason);
            save(
                    state.lastClearing,
                    Stream.concat(state.sets.stream(), Stream.of(held)).toList());
            audit.append(new AuditEvent.Quarantined(members.ids(), reason));
        }
    }

    /** Memory first, so that a full disk does not lift a quarantine. */
    private void save(long lastClearing, List<Held> sets) {
        state = new Stored(lastClearing, sets);
        DurableFiles.write(file, state);
    }

    private static CosealException refusal(String why) {
        return Problem.UNAVAILABLE.because(why + ", then run 'coseal cluster clear-quarantine'.");
    }
}
