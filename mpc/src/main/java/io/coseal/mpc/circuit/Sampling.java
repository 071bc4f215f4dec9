package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;

/** Secret vectors with exact distributions. They are built from random bits that no party knows. */
public final class Sampling {
    private Sampling() {}

    /** Uniform on [0, 2^width). */
    public static Shares unsigned(Gates gates, int count, int width) {
        int words = count / Long.SIZE;
        return gates.engine()
                .randomIntegers(words, width)
                .map(Mask::value)
                .orElseGet(() -> Conversions.toField(gates, gates.random(words, width)));
    }

    /** Uniform on (−γ1, γ1]. */
    public static Shares nonce(Gates gates, ParameterSet params, int count) {
        return subtractFrom(gates, params.gamma1(), unsigned(gates, count, params.maskBits()));
    }

    /** Uniform on [−η, η]. Which candidates were too large says nothing about the ones that are kept. */
    public static Shares small(Gates gates, ParameterSet params, int count) {
        int values = 2 * params.eta() + 1;
        int width = BitPacking.bitLength(values - 1);
        int words = 2 * count / Long.SIZE; // At least 9 candidates in 16 are kept.
        while (true) {
            Optional<Mask> dual = gates.engine().randomIntegers(words, width);
            Word candidates = dual.map(both -> both.summands().get(0)).orElseGet(() -> gates.random(words, width));
            int[] kept = keptBelow(gates, candidates, values);
            if (kept.length >= count) {
                int[] places = Arrays.copyOf(kept, count);
                return subtractFrom(
                        gates,
                        params.eta(),
                        dual.map(both -> both.value().at(places))
                                .orElseGet(() -> Conversions.toField(gates, gather(candidates, places))));
            }
        }
    }

    /** Opens which candidates are below the bound, and gives their places. */
    public static int[] keptBelow(Gates gates, Word candidates, int bound) {
        int width = candidates.width();
        Word shifted = new Adder(gates, candidates.words(), width + 1)
                .add(candidates)
                .add((1 << width) - bound)
                .sum();
        return BitSet.valueOf(Lanes.not(gates.engine().open(Opening.DISCARD_FLAGS, shifted.bit(width)))).stream()
                .toArray();
    }

    /** The integers at these public places. */
    public static Word gather(Word integers, int[] places) {
        return integers.map(bits -> bits.map(plane -> gather(plane, places)));
    }

    private static long[] gather(long[] plane, int[] lanes) {
        long[] result = new long[lanes.length / Long.SIZE];
        for (int i = 0; i < lanes.length; i++) {
            result[i >> 6] |= (plane[lanes[i] >> 6] >>> lanes[i] & 1) << i;
        }
        return result;
    }

    private static Shares subtractFrom(Gates gates, int constant, Shares x) {
        return gates.engine().constant(Residues.filled(x.count(), constant)).minus(x);
    }
}
