package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.garble.Garbler;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.wire.statement.TrustModel;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
import org.openjdk.jmh.infra.Blackhole;

/** The circuits of one ML-DSA-65 attempt: among three parties with their triples, and garbled by one provider. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 3, time = 2)
public class Circuits {
    private static final BatchShape SHAPE = new BatchShape(ParameterSet.ML_DSA_65, 1);

    @Param
    public StrictStage stage = StrictStage.NONCE;

    private PartyThreads parties;
    private List<Engine> engines;

    @Setup
    public void connect() {
        Committee three = new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.MAJORITY), 1);
        parties = new PartyThreads(three.members());
        engines = parties.run(i -> {
            Links links = parties.runs().get(i).lane(Run.SIGNING);
            return three.group(links, new byte[0]).only(links);
        });
    }

    @TearDown
    public void close() {
        parties.close();
    }

    @Benchmark
    public List<List<Bits>> shared() {
        return parties.run(i -> stage.apply(
                new SharedGates(engines.get(i)),
                SHAPE,
                stage.inputWords(SHAPE).stream().map(engines.get(i)::randomBits).toList()));
    }

    @Benchmark
    public List<Bits> garble(Blackhole tables) {
        Garbler garbler = new Garbler(new long[] {-1, -1}, new byte[0], tables::consume);
        Stream<long[]> inputs = stage.inputWords(SHAPE).stream().map(long[]::new);
        return stage.apply(garbler, SHAPE, inputs.map(garbler::constant).toList());
    }
}
