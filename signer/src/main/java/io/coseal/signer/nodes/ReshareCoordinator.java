package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.link.NodeSet;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Network;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.store.KeyRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Takes a key to its next epoch: picks the dealers, gathers the acknowledgements, and spreads the commit. */
@Component
public record ReshareCoordinator(
        NodeClient client, Roster roster, KeyRegistry keys, KeyRepository repository, NodeRecord record, Clock clock) {

    private static final int MOST_TRIES = 4;

    /** A dealer that is slow on purpose must not put off its own removal for long. */
    private static final Duration BEFORE_OTHER_DEALERS = Duration.ofMinutes(2);

    /** Gives the new record. */
    public Signed advance(Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        String name = proposal.key().orElseThrow();
        List<Integer> behind = record.catchUp();

        KeyRecord known = keys.get(name);
        Map<Integer, Reply.Keys> held = client.heldKeys();

        // The latest epoch that a signing set still holds. After a restore, that is not the latest that there was.
        HeldKey base = held.values().stream()
                .flatMap(reply -> reply.keys().stream())
                .filter(key -> key.record().isOfSameKeyAs(known)
                        && roster.isChartered(key.key(), key.charter())
                        && key.record().canSignWith(holders(held, key)))
                .max(Comparator.<HeldKey>comparingLong(
                                key -> key.record().epoch().number())
                        .thenComparingLong(HeldKey::termsSequence))
                .orElseThrow(() ->
                        Problem.UNAVAILABLE.because("no quorum: too few nodes that are up hold the same epoch of key "
                                + name + ". Start more, or restore backups of one epoch."));
        List<Integer> nodes = proposal.act() instanceof Act.Reshare change
                ? change.nodes()
                : base.record().nodes();
        List<Integer> down =
                nodes.stream().filter(node -> !held.containsKey(node)).toList();
        if (!down.isEmpty()) {
            throw Problem.UNAVAILABLE.because("a new epoch needs all of its nodes, and these are down: "
                    + NodeReplies.name(down) + ". Start them, or reshare without them.");
        }
        long epoch = lastNumber(known, proposal, held.values(), clock.instant());

        Api.ClusterStatus status = client.status();
        KeySpec spec = base.record().spec();
        TrustModel dealing = spec.trustInDealingTo(proposal.act() instanceof Act.Reshare change ? change.spec() : spec);
        List<NodeSet> dealerSets = new NodeSet(holders(held, base))
                .choices(spec.signers()).stream()
                        .sorted(Comparator.comparing(set -> status.isQuarantined(set.ids(), dealing)))
                        .limit(MOST_TRIES)
                        .toList();
        CosealException failure = Problem.UNAVAILABLE.because("no dealers");
        for (NodeSet dealers : dealerSets) {
            List<Integer> everyone = dealers.union(new NodeSet(nodes)).ids();
            Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
            Call call = new Call.Reshare(Bytes.random(Call.RUN_ID_BYTES), base, approval, dealers.ids(), ++epoch, now);
            Duration longest = dealers.equals(dealerSets.get(dealerSets.size() - 1))
                    ? Network.LONGEST_ONE_OFF
                    : BEFORE_OTHER_DEALERS;
            NodeReplies answers = client.runOneOff(everyone, nodes, call, longest);
            if (answers.allAre(Reply.Attestation.class)) {
                return keys.commit(
                        answers, proposal.act() instanceof Act.Reshare ? approval : base.charter(), base.terms());
            }
            failure = answers.failure();
            // All must hold the same record, and a revocation or a CRL may have reached some sooner than others.
            behind = record.catchUp();
        }
        throw behind.isEmpty()
                ? failure
                : failure.in(NodeReplies.name(behind) + " may still lack some of the record, which a CA's key needs");
    }

    /** The highest number that a try at a new epoch may have used. */
    static long lastNumber(KeyRecord known, Proposal proposal, Collection<Reply.Keys> held, Instant now) {
        Stream<Long> pending = held.stream()
                .flatMap(reply -> reply.pending().stream().map(HeldKey::record))
                .filter(known::isOfSameKeyAs)
                .map(key -> key.epoch().number());
        return Stream.concat(Stream.of(known.epoch().number(), proposal.epoch()), pending)
                .filter(number -> number < now.getEpochSecond() - MOST_TRIES)
                .max(Long::compare)
                .orElseThrow();
    }

    /** Runs the refreshes that the administrators have scheduled, at just one replica. */
    @Scheduled(initialDelay = 2000, fixedDelay = 2000)
    public void refreshDue() {
        for (Signed schedule : client.up().isEmpty() ? List.<Signed>of() : repository.schedules()) {
            Proposal proposal = schedule.unverified(Proposal.class);
            KeyRecord key = keys.get(proposal.key().orElseThrow());
            if (((Act.ScheduleRefresh) proposal.act())
                            .isDue(key, clock.instant().minusSeconds(1))
                    && repository.claimRefresh(key.name())) {
                advance(schedule);
            }
        }
    }

    private static List<Integer> holders(Map<Integer, Reply.Keys> held, HeldKey key) {
        return key.record().nodes().stream()
                .filter(node -> Stream.ofNullable(held.get(node))
                        .flatMap(reply -> reply.keys().stream())
                        .anyMatch(key::isSameAs))
                .toList();
    }
}
