package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.bench.BaselineSigner;
import io.coseal.mpc.bench.InProcessSigner;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Whole signatures a second, with all parties in one process and preprocessing included. The time is the wall clock's. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 5)
@Measurement(iterations = 3, time = 5)
public class Signatures {
    private static final byte[] MESSAGE = new byte[1000];

    @Param("ML_DSA_65")
    public ParameterSet params = ParameterSet.ML_DSA_65;

    @Param
    public SigningScenario model = SigningScenario.MAJORITY_FAST;

    private InProcessSigner signer;
    private BaselineSigner baseline;

    @Setup
    public void createKey() {
        signer = InProcessSigner.of(model.setting(params));
        baseline = new BaselineSigner(params);
    }

    @TearDown
    public void close() {
        signer.close();
    }

    @Benchmark
    public byte[] threshold() {
        return signer.sign(MESSAGE);
    }

    @Benchmark
    public byte[] oneOrdinarySigner() {
        return baseline.sign(MESSAGE);
    }
}
