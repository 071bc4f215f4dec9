package io.coseal.mpc.node;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Reply;
import io.coseal.mpc.combiner.CombinerSigning;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.net.Caller;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.EngineWork;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Plan;
import io.coseal.mpc.protocol.SigningGroup;
import io.coseal.mpc.protocol.Work;
import io.coseal.wire.Bytes;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's live groups. Each belongs to the connection that opened it, and ends with it. */
final class Groups {
    private static final Logger LOG = LoggerFactory.getLogger(Groups.class);

    /** A fast group can take some 20 MB while it refills. Strict mode doubles that, and so do MACs. */
    private static final int MOST = 8;

    record Live(Caller owner, ShareStore.Stored stored, FullPublicKey publicKey, Members signers, SigningGroup group) {
        int weight() {
            KeySpec spec = stored.key().spec();
            return (spec.mode() == KeySpec.SigningMode.STRICT ? 2 : 1)
                    * (spec.trust().needsProvider() ? 2 : 1);
        }
    }

    private final ShareStore shares;
    private final Runs runs;
    private final ClosingGroups closing = new ClosingGroups();

    /** In order of use. */
    private final Map<Bytes, Live> live = new LinkedHashMap<>(MOST, 1, true);

    Groups(ShareStore shares, Runs runs) {
        this.shares = shares;
        this.runs = runs;
    }

    void open(Caller owner, Call.OpenGroup call) {
        closing.awaitWeightAtMost(this::room);
        ShareStore.Stored stored = shares.require(call.key(), call.transcript());
        KeyRecord key = stored.key();
        if (!key.nodes().containsAll(call.signers())
                || new Members(call.signers()).size() != key.spec().signers()) {
            throw Problem.INVALID.because(
                    "key " + key.name() + " signs with exactly " + key.spec().signers() + " of nodes " + key.nodes());
        }
        Members signers = new Members(call.signers());
        KeyShare share = shares.open(stored);
        try {
            start(
                    owner,
                    call.run(),
                    stored,
                    share,
                    runs.join(
                            call.run(),
                            new RunSubject(key.name(), signers, key.spec().trust())));
        } finally {
            share.wipe();
        }
        // A commit during the set-up could not see this group.
        if (!shares.committed().contains(stored)) {
            closeAll(group -> group.stored.equals(stored));
        }
    }

    private void start(Caller owner, Bytes id, ShareStore.Stored stored, KeyShare share, WatchedRun run) {
        KeyRecord key = stored.key();
        Members signers = run.subject().members();
        try {
            Plan plan = new Plan(
                    Committee.of(key.spec(), signers.ids()),
                    key.spec().mode(),
                    key.hasClient(),
                    stored.record().statement().toArray(),
                    runs.tuningFor(signers));
            Work<?> work = key.spec().trust() == KeySpec.Trust.COMBINER
                    ? new CombinerSigning(run, plan, share, key.shareDigestsOf(signers.ids()))
                    : EngineWork.start(run, plan, share);
            SigningGroup group = new SigningGroup(run, work, failure -> {
                forget(id);
                runs.failed(run, failure);
            });
            LOG.info(
                    "Nodes {} sign with key {}, {} attempt(s) at a time{}",
                    signers,
                    key.name(),
                    work.pace().width(),
                    work.pace().garbled() ? ", by garbled evaluation" : "");
            admit(id, new Live(owner, stored, share.publicKey(), signers, group))
                    .forEach(closing::add);
        } catch (RuntimeException e) {
            try (run) {
                runs.failed(run, e);
            }
            throw e;
        }
    }

    /** A failure in another group of the same nodes stops this one too. */
    Live get(Caller owner, Bytes id) {
        Live found = find(owner, id).orElseThrow(() -> Problem.UNAVAILABLE.because("the group has ended"));
        runs.requireClear(found.signers, found.stored.key().spec().trust());
        shares.require(found.stored.key().name(), found.stored.key().epoch().transcript());
        return found;
    }

    void close(Caller owner, Bytes id) {
        find(owner, id).flatMap(found -> forget(id)).ifPresent(closing::add);
    }

    synchronized List<Reply.Stock> stocks() {
        return List.copyOf(live.values().stream()
                .map(each -> new Reply.Stock(
                        each.stored.key().name(), each.group.attemptsReady(), each.group.attemptsSpent()))
                .collect(Collectors.toMap(
                        Reply.Stock::key,
                        stock -> stock,
                        (a, b) -> new Reply.Stock(a.key(), a.ready() + b.ready(), a.spent() + b.spent())))
                .values());
    }

    void closeAll(Predicate<Live> which) {
        remove(which).forEach(ended -> ended.group.close());
        closing.closeNow(which);
    }

    private synchronized int room() {
        return MOST - live.values().stream().mapToInt(Live::weight).sum();
    }

    private synchronized Optional<Live> find(Caller owner, Bytes id) {
        return Optional.ofNullable(live.get(id)).filter(found -> found.owner.equals(owner));
    }

    private synchronized Optional<Live> forget(Bytes id) {
        return Optional.ofNullable(live.remove(id));
    }

    /** Gives the groups that must end: the least recently used, and any whose service has gone. */
    private synchronized List<Live> admit(Bytes id, Live group) {
        live.put(id, group);
        List<Live> ended = new ArrayList<>(remove(each -> !each.owner.isOpen()));
        while (room() < 0) {
            ended.addAll(remove(live.values().iterator().next()::equals));
        }
        return ended;
    }

    private synchronized List<Live> remove(Predicate<Live> which) {
        List<Live> removed = live.values().stream().filter(which).toList();
        live.values().removeAll(removed);
        return removed;
    }
}
