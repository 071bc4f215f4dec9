package io.coseal.benchmarks;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.Matrix;
import io.coseal.core.NttVector;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The local work that protocols are made of, on vectors of ML-DSA-65's sizes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class Kernels {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_65;
    private static final int WORDS = 4096;

    private final Prg random = Prg.fresh();
    private final Matrix a = Matrix.expand(PARAMS, new byte[FullPublicKey.RHO_BYTES]);
    private final int[] y = random.residues(PARAMS.l() * ParameterSet.N);
    private final long[] target = random.words(WORDS);
    private final long[] left = random.words(WORDS);
    private final long[] right = random.words(WORDS);

    @Benchmark
    public NttVector ntt() {
        return PolyVector.wrap(y).ntt();
    }

    @Benchmark
    public PolyVector matrixTimesVector() {
        return a.times(PolyVector.wrap(y));
    }

    @Benchmark
    public long[][] bitSlice() {
        return WordArrays.slice(y, Field.BITS);
    }

    @Benchmark
    public byte[] pack() {
        return Packing.bytes(y);
    }

    @Benchmark
    public int[] generateResidues() {
        return random.residues(y.length);
    }

    @Benchmark
    public long[] generate32KiB() {
        random.fill(target);
        return target;
    }

    @Benchmark
    public long[] xorAnd32KiB() {
        WordArrays.xorAndInto(target, left, right);
        return target;
    }
}
