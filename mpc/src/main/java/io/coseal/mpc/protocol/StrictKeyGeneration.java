package io.coseal.mpc.protocol;

import static io.coseal.core.ParameterSet.N;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Conversions;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.Layout;
import io.coseal.mpc.circuit.Modular;
import io.coseal.mpc.circuit.Sampling;
import io.coseal.mpc.circuit.Sponge;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** FIPS 204's KeyGen_internal (Algorithm 6), from a seed that no one knows. */
final class StrictKeyGeneration {
    private static final int SEED_WORDS = 4;
    private static final int CANDIDATE_BITS = 4;

    /** 256 candidates of each polynomial at a time. */
    private static final int SQUEEZE_WORDS = 16;

    private StrictKeyGeneration() {}

    static SharedKey run(Engine engine, ParameterSet params) {
        return run(engine.wary(), params, engine.randomBits(SEED_WORDS));
    }

    /** Wipes the seed. */
    static SharedKey run(Engine engine, ParameterSet params, Bits seed) {
        Gates gates = new Gates(engine);

        // Line 1: ρ, ρ′ and K.
        Bits input =
                Bits.concat(List.of(seed, engine.constant(new long[] {params.k() | (long) params.l() << Byte.SIZE})));
        Bits expanded = new Sponge(gates, input, SEED_WORDS * Long.BYTES + 2).finish(16);
        byte[] rho = Packing.bytes(engine.open(Opening.PUBLIC_KEY, expanded.slice(0, 4)));
        Shares k = Conversions.toField(gates, Layout.unpack(expanded.slice(12, 4), SharedKey.K_VALUE_BITS));

        // Line 4.
        Shares s = expandS(gates, params, expanded.slice(4, 8));
        List.of(seed, input, expanded).forEach(Bits::wipe);
        return KeyGeneration.complete(engine, params, rho, s, k);
    }

    /** Algorithms 33, 31 and 15. Which candidates are thrown away says nothing about the ones that are kept. */
    private static Shares expandS(Gates gates, ParameterSet params, Bits rhoPrime) {
        int polynomials = params.l() + params.k();
        int values = 2 * params.eta() + 1;
        Sponge streams = Sponge.ofCounters(gates, rhoPrime, gates.constant(Sponge.counters(0, polynomials)));
        List<Bits> drawn = new ArrayList<>();
        int[] chosen = new int[polynomials * N];
        int[] filled = new int[polynomials];
        while (Arrays.stream(filled).anyMatch(count -> count < N)) {
            int offset = drawn.size() * polynomials * N;
            drawn.add(streams.squeeze(SQUEEZE_WORDS));
            Word candidates = Layout.unpack(drawn.get(drawn.size() - 1), CANDIDATE_BITS);
            for (int lane : Sampling.keptBelow(gates, candidates, (1 << CANDIDATE_BITS) / values * values)) {
                if (filled[lane / N] < N) {
                    chosen[lane / N * N + filled[lane / N]++] = offset + lane;
                }
            }
        }
        Word kept = Sampling.gather(Layout.unpack(Bits.concat(drawn), CANDIDATE_BITS), chosen);
        Word reduced = Modular.reduceBelow(gates, kept, (1 << CANDIDATE_BITS) / values * values - 1, values);
        Shares s = gates.engine()
                .constant(Residues.filled(chosen.length, params.eta()))
                .minus(Conversions.toField(gates, reduced));
        streams.wipe();
        drawn.forEach(Bits::wipe);
        List.of(kept, reduced).forEach(Word::wipe);
        return s;
    }
}
