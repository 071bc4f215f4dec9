package io.coseal.node.run;

import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.node.call.Call;
import io.coseal.node.net.Network;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.TransferProgress;
import io.coseal.wire.statement.TrustModel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Joins runs, for sets of nodes that are allowed to work together now. */
public final class RunAdmission {
    /** Setting up a group, or a new epoch, can take tens of megabytes. */
    public static final int MOST_STARTING = 8;

    private final NodeFolder.Settings settings;
    private final Network network;
    private final Quarantine quarantine;
    private final EarlyEndThrottle earlyEnds;
    private final Semaphore starting = new Semaphore(MOST_STARTING);
    private final MemoryBudget oneOffTransfers = new MemoryBudget(
            2, "it is making preprocessing for two new keys, epochs or sittings already. Try again later.");
    private final List<EarlyEndDetector> joined = new ArrayList<>();
    private boolean closed;

    public RunAdmission(
            NodeFolder.Settings settings, Network network, Quarantine quarantine, EarlyEndThrottle earlyEnds) {
        this.settings = settings;
        this.network = network;
        this.quarantine = quarantine;
        this.earlyEnds = earlyEnds;
    }

    public int self() {
        return settings.id();
    }

    public GroupTuning tuningFor(NodeSet members) {
        return new GroupTuning(network.slowestRoundTrip(members), settings.evaluation(), Optional.empty());
    }

    public synchronized List<TransferProgress> progress() {
        return joined.stream().flatMap(run -> run.progress().stream()).toList();
    }

    public void requireClear(NodeSet members, TrustModel trust) {
        quarantine.requireClear(members, trust);
    }

    public EarlyEndDetector join(Bytes id, RunSubject subject) {
        return join(id, subject, network::join);
    }

    private EarlyEndDetector join(Bytes id, RunSubject subject, BiFunction<UUID, NodeSet, Run> joining) {
        NodeSet members = subject.members();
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
            Run run = joining.apply(
                    new UUID(halves.getLong(), halves.getLong()),
                    TrustSchemes.of(subject.trust()).partiesWith(members));
            return watched(run, subject);
        } catch (RuntimeException e) {
            starting.release();
            throw e;
        }
    }

    /** Returns once every run's end is on disk, so that a stopped node writes nothing more. */
    public synchronized void close() {
        closed = true;
        joined.forEach(EarlyEndDetector::close);
    }

    /** Call it before the run is closed. */
    public void failed(EarlyEndDetector run, RuntimeException failure) {
        run.failed(failure);
        quarantine.judge(run.subject(), run.subject().members(), failure);
    }

    /** @param engines the signing sets that work on shares within the run, and so are quarantined along with it */
    public <T> T once(Bytes id, RunSubject subject, List<Committee> engines, Function<Run, T> protocol) {
        List<NodeSet> signingSets = engines.stream().map(Committee::members).toList();
        signingSets.forEach(set -> requireClear(set, subject.trust()));
        Supplier<EarlyEndDetector> joining =
                () -> join(id, subject, (uuid, members) -> network.joinOneOff(uuid, members, signingSets));
        EarlyEndDetector run = engines.stream().anyMatch(set -> set.trust().usesObliviousTransfer())
                ? oneOffTransfers.join(1, joining)
                : joining.get();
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

    private synchronized EarlyEndDetector watched(Run run, RunSubject subject) {
        if (closed) {
            run.close();
            throw Problem.UNAVAILABLE.because("it is stopping");
        }
        joined.removeIf(EarlyEndDetector::isClosed);
        EarlyEndDetector watched = new EarlyEndDetector(run, subject, earlyEnds, starting::release);
        joined.add(watched);
        return watched;
    }
}
