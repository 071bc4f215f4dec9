package io.coseal.mpc.node;

import io.coseal.mpc.call.Call;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.net.Network;
import io.coseal.mpc.protocol.Tuning;
import io.coseal.wire.Bytes;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Joins runs, for sets of nodes that are allowed to work together now. */
final class Runs {
    /** Setting up a group, or a new epoch, can take tens of megabytes. */
    static final int MOST_STARTING = 8;

    private final NodeFolder.Settings settings;
    private final Network network;
    private final Quarantine quarantine;
    private final EarlyEnds earlyEnds;
    private final Semaphore starting = new Semaphore(MOST_STARTING);
    private final List<WatchedRun> joined = new ArrayList<>();
    private boolean closed;

    Runs(NodeFolder.Settings settings, Network network, Quarantine quarantine, EarlyEnds earlyEnds) {
        this.settings = settings;
        this.network = network;
        this.quarantine = quarantine;
        this.earlyEnds = earlyEnds;
    }

    int self() {
        return settings.id();
    }

    Tuning tuningFor(Members members) {
        return new Tuning(network.slowestRoundTrip(members), settings.evaluation(), Optional.empty());
    }

    void requireClear(Members members, KeySpec.Trust trust) {
        quarantine.requireClear(members, trust);
    }

    WatchedRun join(Bytes id, RunSubject subject) {
        Members members = subject.members();
        if (id.length() != Call.RUN_ID_BYTES || !members.contains(self())) {
            throw Problem.INVALID.because("the run's id is malformed, or this node has no part in the run");
        }
        requireClear(members, subject.trust());
        earlyEnds.awaitTurn(subject);
        if (!starting.tryAcquire()) {
            throw Problem.UNAVAILABLE.because(MOST_STARTING + " runs are starting already. Try again later.");
        }
        try {
            ByteBuffer halves = ByteBuffer.wrap(id.toArray());
            Run run = network.join(
                    new UUID(halves.getLong(), halves.getLong()),
                    subject.trust() == KeySpec.Trust.COMBINER
                            ? members.union(Members.of(Roster.NodeEntry.COMBINER))
                            : members);
            return watched(run, subject);
        } catch (RuntimeException e) {
            starting.release();
            throw e;
        }
    }

    /** Returns once every run's end is on disk, so that a stopped node writes nothing more. */
    synchronized void close() {
        closed = true;
        joined.forEach(WatchedRun::close);
    }

    /** Call it before the run is closed. */
    void failed(WatchedRun run, RuntimeException failure) {
        run.failed(failure);
        quarantine.judge(run.subject(), run.subject().members(), failure);
    }

    /** @param signingSets those that work on shares within the run, and so are quarantined along with it */
    <T> T once(Bytes id, RunSubject subject, List<Members> signingSets, Function<Run, T> protocol) {
        signingSets.forEach(set -> requireClear(set, subject.trust()));
        WatchedRun run = join(id, subject);
        try {
            T result = protocol.apply(run);
            IntStream.range(0, Run.LANES).forEach(run::completed);
            return result;
        } catch (RuntimeException e) {
            failed(run, e);
            signingSets.forEach(set -> quarantine.judge(subject, set, e));
            throw e;
        } finally {
            run.close();
        }
    }

    private synchronized WatchedRun watched(Run run, RunSubject subject) {
        if (closed) {
            run.close();
            throw Problem.UNAVAILABLE.because("it is stopping");
        }
        joined.removeIf(WatchedRun::isClosed);
        WatchedRun watched = new WatchedRun(run, subject, earlyEnds, starting::release);
        joined.add(watched);
        return watched;
    }
}
