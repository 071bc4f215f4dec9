package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.link.NodeSet;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.signer.store.KeyRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Takes a key to its next epoch: picks the dealers, gathers the acknowledgements, and spreads the commit. */
public final class ReshareCoordinator {
    private static final Duration RUN_TIME = Duration.ofSeconds(60);
    private static final int MOST_TRIES = 4;

    private final NodeClient client;
    private final Roster roster;
    private final KeyRegistry keys;
    private final KeyRepository table;

    public ReshareCoordinator(NodeClient client, Roster roster, KeyRegistry keys, KeyRepository table) {
        this.client = client;
        this.roster = roster;
        this.keys = keys;
        this.table = table;
    }

    /** Gives the new record. */
    public Signed advance(Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        String name = proposal.key().orElseThrow();
        keys.catchUp();

        KeyRecord known = keys.get(name);
        Map<Integer, Reply.Keys> held =
                client.callAll(client.up(), new Call.ListKeys()).of(Reply.Keys.class);

        // The latest epoch that a signing set still holds. After a restore, that is not the latest that there was.
        Reply.HeldKey base = held.values().stream()
                .flatMap(reply -> reply.keys().stream())
                .filter(key -> recordOf(key).isOfSameKeyAs(known)
                        && roster.isChartered(key.key(), key.charter())
                        && recordOf(key).canSignWith(holders(held, key)))
                .max(Comparator.<Reply.HeldKey>comparingLong(
                                key -> recordOf(key).epoch().number())
                        .thenComparingLong(
                                key -> key.terms().unverified(Proposal.class).sequence()))
                .orElseThrow(() ->
                        Problem.UNAVAILABLE.because("no quorum: too few nodes that are up hold the same epoch of key "
                                + name + ". Start more, or restore backups of one epoch."));
        List<Integer> nodes = proposal.act() instanceof Act.Reshare change
                ? change.nodes()
                : recordOf(base).nodes();
        List<Integer> down =
                nodes.stream().filter(node -> !held.containsKey(node)).toList();
        if (!down.isEmpty()) {
            throw Problem.UNAVAILABLE.because("a new epoch needs all of its nodes, and these are down: "
                    + NodeReplies.name(down) + ". Start them, or reshare without them.");
        }
        long epoch = lastNumber(known, proposal, held.values());

        Api.ClusterStatus status = client.status();
        List<NodeSet> dealerSets = new NodeSet(holders(held, base))
                .choices(recordOf(base).spec().signers()).stream()
                        .sorted(Comparator.comparing(set -> status.isQuarantined(
                                set.ids(), recordOf(base).spec().trust())))
                        .limit(MOST_TRIES)
                        .toList();
        CosealException failure = Problem.UNAVAILABLE.because("no dealers");
        for (NodeSet dealers : dealerSets) {
            List<Integer> everyone = dealers.union(new NodeSet(nodes)).ids();
            Call call = new Call.Reshare(
                    Bytes.random(Call.RUN_ID_BYTES),
                    base,
                    approval,
                    dealers.ids(),
                    ++epoch,
                    Instant.now().truncatedTo(ChronoUnit.SECONDS));
            NodeReplies answers = NodeReplies.untilFailure(client.ask(everyone, CallEnvelope.of(call)), RUN_TIME);
            if (answers.allAre(Reply.Attestation.class)) {
                return keys.commit(
                        answers, proposal.act() instanceof Act.Reshare ? approval : base.charter(), base.terms());
            }
            failure = answers.failure();
        }
        throw failure;
    }

    /** The highest number that a try at a new epoch may have used. */
    static long lastNumber(KeyRecord known, Proposal proposal, Collection<Reply.Keys> held) {
        return LongStream.concat(
                        LongStream.of(known.epoch().number(), proposal.epoch()),
                        held.stream()
                                .flatMap(reply -> reply.pending().stream())
                                .map(ReshareCoordinator::recordOf)
                                .filter(known::isOfSameKeyAs)
                                .mapToLong(pending -> pending.epoch().number()))
                .filter(number -> number < Instant.now().getEpochSecond() - MOST_TRIES)
                .max()
                .orElseThrow();
    }

    /** Runs the refreshes that the administrators have scheduled, at just one replica. */
    public void refreshDue() {
        for (Signed schedule : client.up().isEmpty() ? List.<Signed>of() : table.schedules()) {
            Proposal proposal = schedule.unverified(Proposal.class);
            KeyRecord key = keys.get(proposal.key().orElseThrow());
            if (((Act.ScheduleRefresh) proposal.act()).isDue(key, Instant.now().minusSeconds(1))
                    && table.claimRefresh(key.name())) {
                advance(schedule);
            }
        }
    }

    private static List<Integer> holders(Map<Integer, Reply.Keys> held, Reply.HeldKey key) {
        return recordOf(key).nodes().stream()
                .filter(node -> Stream.ofNullable(held.get(node))
                        .flatMap(reply -> reply.keys().stream())
                        .anyMatch(key::isSameAs))
                .toList();
    }

    private static KeyRecord recordOf(Reply.HeldKey key) {
        return key.key().unverified(KeyRecord.class);
    }
}
