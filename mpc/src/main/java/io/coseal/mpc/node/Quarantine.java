package io.coseal.mpc.node;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.mpc.audit.Event;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Members;
import io.coseal.wire.Documents;
import io.coseal.wire.Problem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sets of nodes in which a check has failed, and as sets of one the nodes that a combiner has named. Each retry would give a cheater another guess. */
final class Quarantine {
    private static final Logger LOG = LoggerFactory.getLogger(Quarantine.class);

    private record Held(List<Integer> nodes, Instant since, String reason) {}

    private record Stored(int version, long lastClearing, List<Held> sets) {}

    private final Path file;
    private final AuditLog audit;
    private Stored state;

    Quarantine(Path file, AuditLog audit) {
        this.file = file;
        this.audit = audit;
        state = Files.exists(file) ? Documents.read(file, Stored.class) : new Stored(Documents.VERSION, 0, List.of());
    }

    synchronized List<List<Integer>> sets() {
        return state.sets.stream().map(Held::nodes).toList();
    }

    void requireClear(Members members) {
        for (int member : members) {
            if (sets().contains(List.of(member))) {
                throw Problem.UNAVAILABLE.because("the combiner has named node " + member
                        + " as a cheater. Move its keys off it, then run 'coseal cluster clear-quarantine'.");
            }
        }
        if (sets().contains(members.ids())) {
            throw Problem.UNAVAILABLE.because(
                    "nodes " + members + " are quarantined as a set, since a check failed among"
                            + " them. Find the cause in their logs, then run 'coseal cluster clear-quarantine'.");
        }
    }

    /** Quarantines the set if the failure shows cheating. Silence and disagreement do not. */
    synchronized void judge(Members members, RuntimeException failure) {
        if (failure instanceof CheatingException cheat) {
            List<Members> sets = cheat.culprits().size() == 0
                    ? List.of(members)
                    : cheat.culprits().subsets(1);
            sets.forEach(set -> hold(set, String.valueOf(failure.getMessage())));
        }
    }

    private void hold(Members members, String reason) {
        if (!sets().contains(members.ids())) {
            LOG.error("Quarantining nodes {}: {}", members, reason);
            Held held = new Held(members.ids(), Instant.now(), reason);
            save(
                    state.lastClearing,
                    Stream.concat(state.sets.stream(), Stream.of(held)).toList());
            audit.append(new Event.Quarantined(members.ids(), reason));
        }
    }

    synchronized long lastClearing() {
        return state.lastClearing;
    }

    /** An approval that the service held back does not cover what failed after it was proposed. */
    synchronized void clear(long sequence) {
        save(
                sequence,
                state.sets.stream()
                        .filter(held -> held.since.toEpochMilli() > sequence)
                        .toList());
    }

    /** Memory first, so that a full disk does not lift a quarantine. */
    private void save(long lastClearing, List<Held> sets) {
        state = new Stored(Documents.VERSION, lastClearing, sets);
        Documents.write(file, state);
    }
}
