package io.coseal.mpc.bench;

import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.threshold.Dealer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One thread for each party of a run. */
public final class Parties implements AutoCloseable {
    private final List<InMemoryRun> runs;
    private final List<ExecutorService> threads;

    public Parties(Members members) {
        this(members, new Dealer()::answer);
    }

    public Parties(Members members, BiFunction<Integer, byte[], byte[]> provider) {
        runs = InMemoryRun.connect(members, provider);
        threads = runs.stream().map(run -> Executors.newSingleThreadExecutor()).toList();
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

    private <T> T leavingOnFailure(IntFunction<T> step, int index) {
        try {
            return step.apply(index);
        } catch (RuntimeException | Error e) {
            runs.get(index).close();
            throw e;
        }
    }
}
