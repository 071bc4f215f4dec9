package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;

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
        return beginUpToTwiceEta(gates, params, count).get();
    }

    /** The same in two steps, of which only the second opens anything. The gates of the first can then be verified along with others. */
    public static Supplier<SharedInts> beginUpToTwiceEta(SharedGates gates, ParameterSet params, int count) {
        int values = 2 * params.eta() + 1;
        // At least 9 candidates in 16 are kept.
        SharedInts candidates = gates.random(2 * count / Long.SIZE, BitPacking.bitLength(values - 1));
        Bits tooLarge = atLeast(gates, candidates, values);
        return () -> {
            int[] kept = placesWithout(gates, tooLarge);
            return kept.length < count
                    ? upToTwiceEta(gates, params, count)
                    : gather(candidates, Arrays.copyOf(kept, count));
        };
    }

    /** Opens which candidates are below the bound, and gives their places. */
    public static int[] keptBelow(SharedGates gates, SharedInts candidates, int bound) {
        return placesWithout(gates, atLeast(gates, candidates, bound));
    }

    /** The integers at these public places. */
    public static SharedInts gather(SharedInts integers, int[] places) {
        int width = integers.width();
        return SharedInts.of(integers.joined().map(plane -> gather(plane, width, places)), width);
    }

    /** From the lowest bit of the bound that is set, each bit either must be set too, or is enough. */
    private static Bits atLeast(SharedGates gates, SharedInts x, int bound) {
        int lowest = Integer.numberOfTrailingZeros(bound);
        Bits result = x.bit(lowest);
        for (int position = lowest + 1; position < x.width(); position++) {
            Bits both = gates.and(result, x.bit(position));
            result = (bound >> position & 1) == 1 ? both : both.add(result).add(x.bit(position));
        }
        return result;
    }

    private static int[] placesWithout(SharedGates gates, Bits flags) {
        return BitSet.valueOf(WordArrays.not(gates.engine().open(Opening.DISCARD_FLAGS, flags))).stream()
                .toArray();
    }

    private static long[] gather(long[] slices, int width, int[] places) {
        int[] all = WordArrays.unslice(WordArrays.split(slices, width));
        int[] kept = new int[places.length];
        Arrays.setAll(kept, i -> all[places[i]]);
        long[] result = WordArrays.join(WordArrays.slice(kept, width));
        Arrays.fill(all, 0);
        Arrays.fill(kept, 0);
        return result;
    }

    private static Shares subtractFrom(SharedGates gates, int constant, Shares x) {
        return gates.engine().constant(Residues.filled(x.count(), constant)).minus(x);
    }
}
