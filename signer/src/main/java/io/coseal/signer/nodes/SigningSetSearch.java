package io.coseal.signer.nodes;

import io.coseal.mpc.link.NodeSet;
import io.coseal.node.call.Reply;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.KeyRecord;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One request's walk through a key's signing sets. */
final class SigningSetSearch {
    private final KeyRecord key;
    private final Set<List<Integer>> tried = new HashSet<>();
    private final Map<Integer, Reply.Failure> refusals = new TreeMap<>();
    private Optional<CosealException> lastFailure = Optional.empty();

    SigningSetSearch(KeyRecord key) {
        this.key = key;
    }

    KeyRecord key() {
        return key;
    }

    /** A set of live nodes that has not been tried, and in which none has refused. */
    Optional<List<Integer>> next(List<Integer> up, List<Integer> accused) {
        List<Integer> willing = key.nodes().stream()
                .filter(node -> up.contains(node) && !refusals.containsKey(node))
                .toList();
        // The accused come last, and not never: an accuser may be lying.
        return Stream.of(
                        willing.stream().filter(node -> !accused.contains(node)).toList(), willing)
                .flatMap(nodes -> new NodeSet(nodes).choices(key.spec().signers()).stream())
                .map(NodeSet::ids)
                .filter(tried::add)
                .findFirst();
    }

    /** @throws CosealException once an honest node must be among those that refused */
    void failed(NodeReplies answers) {
        refusals.putAll(answers.refusals());
        lastFailure = Optional.of(answers.failure());
        // Nodes that only fail are passed over, however many they are.
        if (refusals.values().stream()
                        .filter(refusal -> refusal.problem() != Problem.INTERNAL)
                        .count()
                > key.spec().tolerance()) {
            throw NodeReplies.describe(refusals);
        }
    }

    boolean mayImprove() {
        return key.nodes().size() - refusals.size() >= key.spec().signers();
    }

    void restart() {
        tried.clear();
    }

    CosealException failure(List<Integer> up) {
        List<Integer> down =
                key.nodes().stream().filter(node -> !up.contains(node)).toList();
        if (key.nodes().size() - down.size() < key.spec().signers()) {
            String need = "key %s needs %d of its %d nodes"
                    .formatted(key.name(), key.spec().signers(), key.nodes().size());
            return Problem.UNAVAILABLE.because("no quorum: " + need + ", and these are down: " + NodeReplies.name(down)
                    + ". Start them, and try again.");
        }
        if (!refusals.isEmpty()) {
            return NodeReplies.describe(refusals);
        }
        return Problem.UNAVAILABLE.because("no set of nodes could sign with key " + key.name()
                + lastFailure
                        .map(failure -> ". The last try: " + failure.getMessage())
                        .orElse(" in time"));
    }
}
