package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Secret vectors with exact distributions. They are built from random bits that no party knows. */
public final class SecretSampling {
    private SecretSampling() {}

    /** Uniform on [0, 2^width), in both domains. */
    public static Mask unsigned(SharedGates gates, int count, int width) {
        int words = count / Long.SIZE;
        return gates.engine().randomIntegers(words, width).orElseGet(() -> {
            SharedInts bits = gates.random(words, width);
            return new Mask(ShareConversions.toField(gates, bits), List.of(bits));
        });
    }

    /** @param distance γ1 − y, on bits */
    public record Nonce(Shares y, SharedInts distance) {}

    /** Uniform on (−γ1, γ1]. */
    public static Nonce nonce(SharedGates gates, ParameterSet params, int count) {
        Mask distance = unsigned(gates, count, params.maskBits());
        Nonce nonce = new Nonce(
                subtractFrom(gates, params.gamma1(), distance.value()),
                distance.summands().get(0));
        distance.value().wipe();
        return nonce;
    }

    /** Uniform on [−η, η]. */
    public static Shares small(SharedGates gates, ParameterSet params, int count) {
        return subtractFrom(gates, params.eta(), ShareConversions.toField(gates, upToTwiceEta(gates, params, count)));
    }

    /** Uniform on [0, 2η]. Which candidates were too large says nothing about the ones that are kept. */
    public static SharedInts upToTwiceEta(SharedGates gates, ParameterSet params, int count) {
        int values = 2 * params.eta() + 1;
        while (true) {
            // At least 9 candidates in 16 are kept.
            SharedInts candidates = gates.random(2 * count / Long.SIZE, BitPacking.bitLength(values - 1));
            int[] kept = keptBelow(gates, candidates, values);
            if (kept.length >= count) {
                return gather(candidates, Arrays.copyOf(kept, count));
            }
        }
    }

    /** Opens which candidates are below the bound, and gives their places. */
    public static int[] keptBelow(SharedGates gates, SharedInts candidates, int bound) {
        int width = candidates.width();
        SharedInts shifted = new Adder(gates, candidates.words(), width + 1)
                .add(candidates)
                .add((1 << width) - bound)
                .sum();
        return BitSet.valueOf(WordArrays.not(gates.engine().open(Opening.DISCARD_FLAGS, shifted.bit(width)))).stream()
                .toArray();
    }

    /** The integers at these public places. */
    public static SharedInts gather(SharedInts integers, int[] places) {
        return integers.map(bits -> bits.map(plane -> gather(plane, places)));
    }

    private static long[] gather(long[] plane, int[] lanes) {
        long[] result = new long[lanes.length / Long.SIZE];
        for (int word = 0; word < result.length; word++) {
            long gathered = 0;
            for (int i = Long.SIZE * word + Long.SIZE - 1; i >= Long.SIZE * word; i--) {
                gathered = gathered << 1 | (plane[lanes[i] >> 6] >>> lanes[i] & 1);
            }
            result[word] = gathered;
        }
        return result;
    }

    private static Shares subtractFrom(SharedGates gates, int constant, Shares x) {
        return gates.engine().constant(Residues.filled(x.count(), constant)).minus(x);
    }
}
