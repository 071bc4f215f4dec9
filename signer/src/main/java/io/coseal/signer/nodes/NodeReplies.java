package io.coseal.signer.nodes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What several nodes said to one call.
 *
 * @param silent those that had not answered when the wait ended
 */
public record NodeReplies(Map<Integer, Reply> replies, List<Integer> silent) {
    /** Of a job whose run failed as a whole. That says nothing against the job, and it may have been signed. */
    static final NodeReplies LOST = new NodeReplies(Map.of(), List.of());

    private static final Duration STRAGGLERS = Duration.ofMillis(400);

    static NodeReplies all(Map<Integer, CompletableFuture<Reply>> calls, Duration time) {
        await(allOf(calls), time);
        return soFar(calls);
    }

    /** For a joint run: once one node has dropped out, the others may only be waiting for it. */
    static NodeReplies untilFailure(Map<Integer, CompletableFuture<Reply>> calls, Duration time) {
        CompletableFuture<?> settled = CompletableFuture.anyOf(
                Stream.concat(Stream.of(allOf(calls)), calls.values().stream().map(NodeReplies::whenFailed))
                        .toArray(CompletableFuture<?>[]::new));
        await(settled, time);
        return all(calls, STRAGGLERS);
    }

    static void awaitFailureOrAnyOf(List<Integer> nodes, Map<Integer, CompletableFuture<Reply>> calls, Duration time) {
        await(
                CompletableFuture.anyOf(calls.entrySet().stream()
                        .map(call -> nodes.contains(call.getKey()) ? call.getValue() : whenFailed(call.getValue()))
                        .toArray(CompletableFuture<?>[]::new)),
                time);
    }

    public <T extends Reply> Map<Integer, T> of(Class<T> kind) {
        Map<Integer, T> found = new TreeMap<>();
        replies.forEach((node, reply) -> {
            if (kind.isInstance(reply)) {
                found.put(node, kind.cast(reply));
            }
        });
        return found;
    }

    public List<Signed> attestations() {
        return of(Reply.Attestation.class).values().stream()
                .map(Reply.Attestation::signed)
                .toList();
    }

    /** The signatures of the nodes that gave this very statement. */
    public Optional<Signed> attesting(Statement statement, Roster roster) {
        Bytes expected = Bytes.of(Json.bytes(statement));
        List<PublicIdentity> nodes =
                roster.nodes().stream().map(NodeEntry::identity).toList();
        return attestations().stream()
                .filter(word -> word.statement().equals(expected))
                .map(word -> word.verifiedAmong(nodes))
                .reduce(Signed::merge);
    }

    Optional<Bytes> signatureFor(SigningJob order) {
        return of(Reply.Result.class).values().stream()
                .map(Reply.Result::bytes)
                .filter(order::isMetBy)
                .findFirst();
    }

    /** What the nodes that gave {@link Reply.Several} said of one of the requests. */
    NodeReplies ofItem(int index) {
        Map<Integer, Reply> items = new TreeMap<>();
        of(Reply.Several.class)
                .forEach((node, several) ->
                        several.replies().stream().skip(index).findFirst().ifPresent(item -> items.put(node, item)));
        return new NodeReplies(items, List.of());
    }

    /** Whether that many turned the call down themselves. If they are the whole set, none has touched its group. */
    boolean isRefusedBy(int nodes) {
        return refusals().values().stream()
                        .filter(refusal -> refusal.problem() != Problem.INTERNAL)
                        .count()
                == nodes;
    }

    boolean allAre(Class<? extends Reply> kind) {
        return silent.isEmpty() && of(kind).size() == replies.size();
    }

    /** The nodes that turned the call down themselves, as opposed to being unable to finish it. */
    public Map<Integer, Reply.Failure> refusals() {
        Map<Integer, Reply.Failure> refusals = of(Reply.Failure.class);
        refusals.values().removeIf(failure -> failure.problem() == Problem.UNAVAILABLE);
        return refusals;
    }

    public CosealException failure() {
        if (of(Reply.Failure.class).isEmpty()) {
            return Problem.UNAVAILABLE.because(
                    "no proper answer came in time from " + name(silent.isEmpty() ? replies.keySet() : silent));
        }
        return describe(refusals().isEmpty() ? of(Reply.Failure.class) : refusals());
    }

    public static CosealException describe(Map<Integer, Reply.Failure> failures) {
        Map<String, List<Integer>> byMessage = failures.keySet().stream()
                .collect(Collectors.groupingBy(
                        node -> requireNonNull(failures.get(node)).message(), LinkedHashMap::new, Collectors.toList()));
        // A node that fails, as with a full disk, has not judged the request, and the same request may work later.
        Problem problem = failures.values().stream()
                .map(Reply.Failure::problem)
                .filter(each -> each != Problem.INTERNAL)
                .findFirst()
                .orElse(Problem.UNAVAILABLE);
        return problem.because((problem == Problem.REFUSED ? "refused by " : "")
                + byMessage.entrySet().stream()
                        .map(same -> name(same.getValue()) + ": " + Text.printable(same.getKey()))
                        .collect(joining("; ")));
    }

    public static String name(Collection<Integer> nodes) {
        return nodes.stream().map(node -> "node " + node).collect(joining(", "));
    }

    private static CompletableFuture<?> whenFailed(CompletableFuture<Reply> call) {
        return call.thenCompose(reply -> reply instanceof Reply.Failure ? call : new CompletableFuture<>());
    }

    private static CompletableFuture<?> allOf(Map<Integer, CompletableFuture<Reply>> calls) {
        return CompletableFuture.allOf(calls.values().toArray(CompletableFuture<?>[]::new));
    }

    private static void await(CompletableFuture<?> event, Duration time) {
        event.thenApply(done -> true)
                .completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private static NodeReplies soFar(Map<Integer, CompletableFuture<Reply>> calls) {
        Map<Integer, Reply> replies = new TreeMap<>();
        List<Integer> silent = new ArrayList<>();
        calls.forEach((node, call) -> Optional.ofNullable(call.getNow(null))
                .ifPresentOrElse(reply -> replies.put(node, reply), () -> silent.add(node)));
        return new NodeReplies(replies, silent);
    }
}
