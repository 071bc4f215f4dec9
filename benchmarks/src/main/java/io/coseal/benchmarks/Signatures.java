package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.bench.Baseline;
import io.coseal.mpc.bench.InProcessSigner;
import io.coseal.mpc.bench.Setting;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.protocol.Committee;
import io.coseal.wire.KeySpec;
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

/** Whole signatures, with all parties in one process and preprocessing included. The time is the wall clock's. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 5)
@Measurement(iterations = 3, time = 5)
public class Signatures {
    private static final byte[] MESSAGE = new byte[1000];

    @Param({"ML-DSA-44", "ML-DSA-65", "ML-DSA-87"})
    public String algorithm = "";

    @Param({"1", "2"})
    public int tolerance;

    @Param
    public KeySpec.SigningMode mode = KeySpec.SigningMode.FAST;

    private InProcessSigner signer;
    private Baseline baseline;

    @Setup
    public void createKey() {
        ParameterSet params = ParameterSet.named(algorithm);
        signer = InProcessSigner.of(
                new Setting(params, mode, new Committee(Members.upTo(2 * tolerance + 1), tolerance)));
        baseline = new Baseline(params);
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
