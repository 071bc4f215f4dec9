package io.coseal.node.run;

import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Invariant "active security". A cheater can see that its guess at a check was wrong, leave before anyone else does, and guess again in
 * the next run. So this node logs and counts every run that ends early, and slows down the sets in which that
 * happens. docs/security.md works out the bound for a year.
 */
public final class EarlyEndThrottle {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyEndThrottle.class);

    /** Shorter waits are sat out, so that a retry after a crash just works. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(2);

    private static final int MOST_TALLIES = 256;

    /** @param nodes empty in the tally of all sets together */
    private record Tally(List<Integer> nodes, TrustModel trust, long count, Backoff backoff) {}

    /**
     * @param tallies the least recently changed first
     * @param underWay the runs that have opened something. If this node is killed, they count at its next start.
     */
    @FormatVersion(1)
    private record Stored(List<Tally> tallies, List<RunSubject> underWay) {}

    private final Path file;
    private final Roster roster;
    private final AuditLog audit;
    private final InstantSource clock;
    private final List<Tally> tallies = new ArrayList<>();
    private final List<RunSubject> underWay = new ArrayList<>();

    public EarlyEndThrottle(Path file, Roster roster, AuditLog audit, InstantSource clock) {
        this.file = file;
        this.roster = roster;
        this.audit = audit;
        this.clock = clock;
        if (Files.exists(file)) {
            Stored stored = DurableFiles.read(file, Stored.class);
            tallies.addAll(stored.tallies);
            underWay.addAll(stored.underWay);
            stored.underWay.forEach(run -> endedEarly(run, true, true, "this node was stopped while it was open"));
        }
    }

    /** A cheater is in many sets, and meets many nodes. This keeps the whole cluster to one guess in ten seconds. */
    static Backoff.Rate rateOfAllSets(int nodesInCluster) {
        return new Backoff.Rate(Duration.ofSeconds(10L * nodesInCluster), 512);
    }

    /** A quarter of that, so that a set with a faulty node does not hold up the others. */
    static Backoff.Rate rateOfOneSet(int nodesInCluster) {
        return new Backoff.Rate(rateOfAllSets(nodesInCluster).interval().multipliedBy(4), 128);
    }

    void awaitTurn(RunSubject run) {
        Duration wait = waitFor(run);
        if (wait.compareTo(SHORT_WAIT) > 0) {
            throw Problem.UNAVAILABLE.because(
                    "so many runs have ended early that nodes " + run.members() + " must wait " + wait.toSeconds()
                            + " s for their next. If none of them keeps crashing, treat this as an attack.");
        }
        Pause.of(wait);
    }

    /** On disk before the run sends anything from which a cheater could tell whether a guess was right. */
    synchronized void opening(RunSubject run) {
        underWay.add(run);
        save();
    }

    /** For a run that had opened something, and passed all checks on it. */
    synchronized void endedWell(RunSubject run) {
        underWay.remove(run);
        save();
    }

    /**
     * @param opened whether the run had got as far as {@link #opening}
     * @param guessable whether the unfinished step had too. Only then is the set slowed down.
     */
    synchronized void endedEarly(RunSubject run, boolean opened, boolean guessable, String cause) {
        if (opened) {
            underWay.remove(run);
        }
        add(List.of(), run.trust(), guessable);
        long count = add(run.nodes(), run.trust(), guessable);
        String account =
                "a run of nodes %s ended early, as %d of theirs now have: %s".formatted(run.members(), count, cause);
        LOG.warn("With key {}, {}", run.key(), account);
        save();
        if (guessable) {
            audit.append(new AuditEvent.Refused(run.key(), account));
        }
    }

    public synchronized List<Incidents.EarlyEnds> counts() {
        return tallies.stream()
                .filter(tally -> !tally.nodes.isEmpty())
                .map(tally -> new Incidents.EarlyEnds(tally.nodes, tally.trust, tally.count))
                .toList();
    }

    synchronized Duration waitFor(RunSubject run) {
        return Stream.of(List.<Integer>of(), run.nodes())
                .map(nodes -> tallyOf(nodes, run.trust()).backoff.waitAt(clock.instant(), rateOf(nodes)))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    private long add(List<Integer> nodes, TrustModel trust, boolean slow) {
        Tally before = tallyOf(nodes, trust);
        tallies.remove(before);
        Backoff backoff = slow ? before.backoff.plusOne(clock.instant(), rateOf(nodes)) : before.backoff;
        tallies.add(new Tally(nodes, trust, before.count + 1, backoff));
        if (tallies.size() > MOST_TALLIES) {
            tallies.stream().filter(tally -> !tally.nodes.isEmpty()).findFirst().ifPresent(tallies::remove);
        }
        return before.count + 1;
    }

    private Tally tallyOf(List<Integer> nodes, TrustModel trust) {
        return tallies.stream()
                .filter(tally -> tally.nodes.equals(nodes) && tally.trust == trust)
                .findFirst()
                .orElse(new Tally(nodes, trust, 0, Backoff.NONE));
    }

    private Backoff.Rate rateOf(List<Integer> nodes) {
        return nodes.isEmpty()
                ? rateOfAllSets(roster.nodes().size())
                : rateOfOneSet(roster.nodes().size());
    }

    private void save() {
        DurableFiles.write(file, new Stored(tallies, underWay));
    }
}
