package io.coseal.mpc.protocol;

import static io.coseal.core.ParameterSet.N;

import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.BitRearrangement;
import io.coseal.mpc.circuit.ModularReduction;
import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.ShakeCircuit;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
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
        return run(engine.checkingPreprocessing(), params, engine.randomBits(SEED_WORDS));
    }

    /** Wipes the seed. */
    static SharedKey run(Engine engine, ParameterSet params, Bits seed) {
        SharedGates gates = new SharedGates(engine);

        try (WipeScope scratch = new WipeScope()) {
            // Line 1: ρ, ρ′ and K.
            Bits input = scratch.add(Bits.concat(List.of(scratch.add(seed), engine.constant(new long[] {
                params.k() | (long) params.l() << Byte.SIZE
            }))));
            Bits expanded = scratch.add(new ShakeCircuit(gates, input, SEED_WORDS * Long.BYTES + 2).finish(16));
            byte[] rho = Packing.bytes(engine.open(Opening.PUBLIC_KEY, expanded.slice(0, 4)));
            SharedInts kBits =
                    scratch.add(BitRearrangement.unpack(scratch.add(expanded.slice(12, 4)), SharedKey.K_VALUE_BITS));
            Shares k = scratch.add(ShareConversions.toField(gates, kBits));

            // Line 4.
            Shares s = scratch.add(expandS(gates, params, scratch.add(expanded.slice(4, 8)), scratch));
            return KeyGeneration.complete(engine, params, rho, s, k);
        }
    }

    /** Algorithms 33, 31 and 15. Which candidates are thrown away says nothing about the ones that are kept. */
    private static Shares expandS(SharedGates gates, ParameterSet params, Bits rhoPrime, WipeScope scratch) {
        int polynomials = params.l() + params.k();
        int values = 2 * params.eta() + 1;
        ShakeCircuit streams = scratch.add(
                ShakeCircuit.ofCounters(gates, rhoPrime, gates.constant(ShakeCircuit.counters(0, polynomials))));
        List<Bits> drawn = new ArrayList<>();
        int[] chosen = new int[polynomials * N];
        int[] filled = new int[polynomials];
        while (Arrays.stream(filled).anyMatch(count -> count < N)) {
            int offset = drawn.size() * polynomials * N;
            drawn.add(scratch.add(streams.squeeze(SQUEEZE_WORDS)));
            SharedInts candidates = scratch.add(BitRearrangement.unpack(drawn.get(drawn.size() - 1), CANDIDATE_BITS));
            for (int lane : SecretSampling.keptBelow(gates, candidates, (1 << CANDIDATE_BITS) / values * values)) {
                if (filled[lane / N] < N) {
                    chosen[lane / N * N + filled[lane / N]++] = offset + lane;
                }
            }
        }
        SharedInts all = scratch.add(BitRearrangement.unpack(scratch.add(Bits.concat(drawn)), CANDIDATE_BITS));
        SharedInts kept = scratch.add(SecretSampling.gather(all, chosen));
        SharedInts reduced = scratch.add(
                ModularReduction.reduceBelow(gates, kept, (1 << CANDIDATE_BITS) / values * values - 1, values));
        return gates.engine()
                .constant(Residues.filled(chosen.length, params.eta()))
                .minus(scratch.add(ShareConversions.toField(gates, reduced)));
    }
}
