package io.coseal.node;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SigningGroup;
import io.coseal.mpc.protocol.SigningProtocol;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.node.call.Call;
import io.coseal.node.net.ServiceLink;
import io.coseal.node.run.EarlyEndDetector;
import io.coseal.node.run.MemoryBudget;
import io.coseal.node.run.RunAdmission;
import io.coseal.node.run.RunSubject;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.PoolLevel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's live groups. Each belongs to the connection that opened it, and ends with it. */
final class SigningGroups {
    private static final Logger LOG = LoggerFactory.getLogger(SigningGroups.class);

    /** In units of some 10 MB, which a fast group of a small majority takes while it refills. At rest it takes 2 MB. */
    private static final int MOST = 24;

    /** Of any other fast group. Strict mode doubles that, and so do MACs. */
    private static final int USUAL_WEIGHT = 3;

    /** A group with no provider takes about 100 MB on each lane that makes triples. These have places of their own, so no other group waits for them. */
    private static final int MOST_TRANSFERRING = 4;

    record Live(
            ServiceLink owner, ShareStore.Stored stored, FullPublicKey publicKey, NodeSet signers, SigningGroup group) {
        /** Against {@link #MOST}. */
        int weight() {
            TrustScheme scheme = TrustSchemes.of(spec().trust());
            if (scheme.hasSmallGroups(spec().signers(), spec().mode())) {
                return 1;
            }
            return usesTransfers() ? 0 : USUAL_WEIGHT * lanes(spec()) * scheme.memoryFactor();
        }

        boolean usesTransfers() {
            return spec().trust().usesObliviousTransfer();
        }

        private KeySpec spec() {
            return stored.key().spec();
        }
    }

    private final ShareStore shares;
    private final RunAdmission runs;
    private final MemoryBudget transferring = new MemoryBudget(
            MOST_TRANSFERRING,
            "it has no memory for another key with no provider while the others are at work. Try again later.");
    private final DrainingGroups closing = new DrainingGroups();

    /** In order of use. */
    private final Map<Bytes, Live> live = new LinkedHashMap<>(MOST, 1, true);

    SigningGroups(ShareStore shares, RunAdmission runs) {
        this.shares = shares;
        this.runs = runs;
    }

    void open(ServiceLink owner, Call.OpenGroup call) {
        ShareStore.Stored stored = shares.require(call.key(), call.transcript());
        KeyRecord key = stored.key();
        if (!key.nodes().containsAll(call.signers())
                || new NodeSet(call.signers()).size() != key.spec().signers()) {
            throw Problem.INVALID.because(
                    "key " + key.name() + " signs with exactly " + key.spec().signers() + " of nodes " + key.nodes());
        }
        NodeSet signers = new NodeSet(call.signers());
        KeyShare share = shares.open(stored);
        try {
            RunSubject subject = new RunSubject(key.name(), signers, key.spec().trust());
            start(owner, call.run(), stored, share, joinWithRoom(key.spec(), () -> runs.join(call.run(), subject)));
        } finally {
            share.wipe();
        }
        // A commit during the set-up could not see this group.
        if (!shares.committed().contains(stored)) {
            closeAll(group -> group.stored.equals(stored));
        }
    }

    private EarlyEndDetector joinWithRoom(KeySpec spec, Supplier<EarlyEndDetector> joining) {
        if (!spec.trust().usesObliviousTransfer()) {
            closing.awaitWeightAtMost(this::room);
            return joining.get();
        }
        makeWayForTransfers(lanes(spec)).forEach(closing::add);
        return transferring.join(lanes(spec), joining);
    }

    /** Gives the groups that must end: the least recently used, but none that is signing. */
    private synchronized List<Live> makeWayForTransfers(int lanes) {
        List<Live> ended = new ArrayList<>();
        // A retry waits for the group that it has ended already.
        int lacking = lanes - transferring.free() - closing.sum(each -> each.usesTransfers() ? lanes(each.spec()) : 0);
        for (Live each : List.copyOf(live.values())) {
            if (lacking > 0 && each.usesTransfers() && !each.group.isSigning()) {
                ended.addAll(remove(each::equals));
                lacking -= lanes(each.spec());
            }
        }
        return ended;
    }

    /** That hold preprocessing. */
    private static int lanes(KeySpec spec) {
        return spec.mode() == KeySpec.SigningMode.STRICT ? 2 : 1;
    }

    private void start(ServiceLink owner, Bytes id, ShareStore.Stored stored, KeyShare share, EarlyEndDetector run) {
        KeyRecord key = stored.key();
        NodeSet signers = run.subject().members();
        try {
            Committee committee = TrustSchemes.committee(key.spec(), signers.ids());
            byte[] task = stored.record().statement().toArray();
            GroupPlan plan =
                    new GroupPlan(committee, key.spec().mode(), key.hasClient(), task, runs.tuningFor(signers));
            SigningProtocol<?> protocol =
                    plan.signers().scheme().startSigning(run, plan, share, key.shareDigestsOf(signers.ids()));
            SigningGroup group = new SigningGroup(run, protocol, failure -> {
                forget(id);
                runs.failed(run, failure);
            });
            String pace = protocol.sizes().width() + " attempt(s) at a time"
                    + (protocol.sizes().garbled() ? ", by garbled evaluation" : "");
            LOG.info("Nodes {} sign with key {}, {}", signers, key.name(), pace);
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
    Live get(ServiceLink owner, Bytes id) {
        Live found = find(owner, id).orElseThrow(() -> Problem.UNAVAILABLE.because("the group has ended"));
        runs.requireClear(found.signers, found.stored.key().spec().trust());
        shares.require(found.stored.key().name(), found.stored.key().epoch().transcript());
        return found;
    }

    void close(ServiceLink owner, Bytes id) {
        find(owner, id).flatMap(found -> forget(id)).ifPresent(closing::add);
    }

    synchronized List<PoolLevel> poolLevels() {
        Map<String, PoolLevel> levels = new HashMap<>();
        for (Live each : live.values()) {
            String key = each.stored.key().name();
            levels.merge(
                    key, new PoolLevel(key, each.group.attemptsReady(), each.group.attemptsSpent()), PoolLevel::plus);
        }
        return List.copyOf(levels.values());
    }

    void closeAll(Predicate<Live> which) {
        remove(which).forEach(ended -> ended.group.close());
        closing.closeNow(which);
    }

    private synchronized int room() {
        return MOST - live.values().stream().mapToInt(Live::weight).sum();
    }

    private synchronized Optional<Live> find(ServiceLink owner, Bytes id) {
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
            ended.addAll(remove(live.values().stream()
                    .filter(each -> each.weight() > 0)
                    .findFirst()
                    .orElseThrow()::equals));
        }
        return ended;
    }

    private synchronized List<Live> remove(Predicate<Live> which) {
        List<Live> removed = live.values().stream().filter(which).toList();
        live.values().removeAll(removed);
        return removed;
    }
}
