package io.coseal.mpc.bench;

import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Helper;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One thread for each party of a run, with a provider, and a combiner if one is wanted. */
public final class PartyThreads implements AutoCloseable {
    private final List<InMemoryRun> runs;
    private final List<ExecutorService> threads;
    private final AtomicLong providerBytes = new AtomicLong();

    public PartyThreads(NodeSet members) {
        this(members, false);
    }

    public PartyThreads(NodeSet members, boolean withCombiner) {
        this(members, withCombiner, new ProviderDealer(), Duration.ZERO);
    }

    public PartyThreads(NodeSet members, boolean withCombiner, ProviderDealer provider, Duration delay) {
        List<InMemoryRun> all = InMemoryRun.connect(
                withCombiner ? members.union(NodeSet.of(Helper.COMBINER.id())) : members,
                (member, request) -> provider.serve(member, request).thenApply(answer -> {
                    providerBytes.addAndGet(answer.length);
                    return answer;
                }),
                delay);
        runs = all.subList(0, members.size());
        threads = runs.stream().map(run -> Executors.newSingleThreadExecutor()).toList();
        if (withCombiner) {
            Thread combiner = new Thread(() -> combine(all.get(members.size()), members.get(0)), "combiner");
            combiner.setDaemon(true);
            combiner.start();
        }
    }

    public List<InMemoryRun> runs() {
        return runs;
    }

    /** Starts a step at every party, given its index. A party that fails leaves the run. */
    public <T> List<CompletableFuture<T>> start(IntFunction<T> step) {
        return IntStream.range(0, runs.size())
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> leavingOnFailure(step, i), threads.get(i)))
                .toList();
    }

    public <T> List<T> run(IntFunction<T> step) {
        return start(step).stream().map(CompletableFuture::join).toList();
    }

    @Override
    public void close() {
        runs.forEach(Run::close);
        threads.forEach(ExecutorService::shutdown);
    }

    long providerBytes() {
        return providerBytes.get();
    }

    private static void combine(Run run, int summoner) {
        try (run) {
            Links links = run.lane(Run.SIGNING);
            Json.read(links.receive(summoner).body(), CombinerTask.class).serve(links);
        } catch (AbortException e) {
            // A group always ends this way, and the parties hear of it through their links.
        }
    }

    private <T> T leavingOnFailure(IntFunction<T> step, int index) {
        try {
            return step.apply(index);
        } catch (RuntimeException | Error e) {
            runs.get(index).close();
            throw e;
        }
    }
}
