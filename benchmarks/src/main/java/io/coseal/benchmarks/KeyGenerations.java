package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.bench.InProcessKey;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A new key, from the first message to the key check, with all parties in one process. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 5)
@Measurement(iterations = 3, time = 3)
public class KeyGenerations {
    @Param("ML_DSA_65")
    public ParameterSet params = ParameterSet.ML_DSA_65;

    @Param({"MAJORITY_FAST", "MAJORITY_STRICT", "THRESHOLD_FAST", "THRESHOLD_STRICT", "COMBINER_FAST"})
    public SigningScenario model = SigningScenario.MAJORITY_FAST;

    @Benchmark
    public InProcessKey generate() {
        return InProcessKey.generate(model.setting(params));
    }
}
