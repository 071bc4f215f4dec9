package io.coseal.mpc.engine;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Verifies an array of triples by sacrificing others.
 *
 * <p>After all errors are fixed, a coin rotates each sacrificed array by some number of bits. A wrong
 * triple passes only if it meets a wrong one in all of them. An array has a prime number of triples, so any
 * pattern of errors but "all" differs from each of its own rotations, and at most one rotation of each
 * array fits: a cheat passes each with probability 1/prime. Opening one word rules out "all".
 */
public record TripleCheck(int prime) {
    /** The length of each array. */
    public int words() {
        return (prime + Long.SIZE - 1) / Long.SIZE;
    }

    /** Gives what is left of the kept array, and spoils the others. */
    public Triples verify(Engine engine, Triples kept, List<Triples> sacrificed) {
        Prg coin = new Prg(LabelledHash.of("triple check").with(engine.coin()));
        List<Bits> errors = new ArrayList<>();
        long[] low = new long[words()];
        long[] high = new long[words()];
        for (Triples triples : sacrificed) {
            int distance = coin.below(prime);
            Stream.of(triples.a(), triples.b(), triples.c())
                    .flatMap(bits -> Arrays.stream(bits.planes()))
                    .forEach(plane -> rotate(plane, distance, low, high));
            errors.add(errorBetween(engine, kept, triples));
        }
        Triples sample = kept.slice(0, 1);
        long[] abc = engine.open(Opening.SACRIFICE, Bits.concat(List.of(sample.a(), sample.b(), sample.c())));
        long[] compressedErrors = engine.open(Opening.CHECK, Ghash.compress(Packing.bytes(coin.words(4)), errors));
        if ((abc[0] & abc[1]) != abc[2] || Arrays.stream(compressedErrors).anyMatch(word -> word != 0)) {
            throw new CheatingException("a multiplication triple is wrong");
        }
        // The first word is now public, and the last is only partly checked.
        return kept.slice(1, words() - 2);
    }

    /** Bit i of the result is bit (i + distance) mod the prime of the plane, for i below the prime. The rest are zero. */
    public long[] rotate(long[] plane, int distance) {
        long[] result = plane.clone();
        rotate(result, distance, new long[words()], new long[words()]);
        return result;
    }

    /** In place. Whole words are moved by copies, so that the loops which shift them run along one index and vectorise. */
    private void rotate(long[] plane, int distance, long[] low, long[] high) {
        int last = words() - 1;
        int spare = -prime & 63;
        plane[last] &= -1L >>> spare;

        // The result is the plane shifted down by the distance, ORed with the plane shifted up by the rest.
        int down = distance / Long.SIZE;
        int up = (prime - distance) / Long.SIZE;
        window(plane, down, low);
        window(plane, down + 1, high);
        funnel(low, high, distance % Long.SIZE);
        window(plane, -up - 1, high);
        System.arraycopy(plane, 0, plane, up, words() - up);
        Arrays.fill(plane, 0, up, 0);
        merge(plane, high, low, (prime - distance) % Long.SIZE);
        plane[last] &= -1L >>> spare;
    }

    /** Word i of the target is word i + offset of the source, or zero. */
    private static void window(long[] source, int offset, long[] target) {
        int length = Math.max(0, source.length - Math.abs(offset));
        int start = offset < 0 ? target.length - length : 0;
        Arrays.fill(target, 0, start, 0);
        System.arraycopy(source, Math.max(0, offset), target, start, length);
        Arrays.fill(target, start + length, target.length, 0);
    }

    private static void funnel(long[] low, long[] high, int shift) {
        for (int i = 0; i < low.length; i++) {
            low[i] = low[i] >>> shift | high[i] << 1 << ~shift;
        }
    }

    private static void merge(long[] words, long[] below, long[] others, int shift) {
        for (int i = 0; i < words.length; i++) {
            words[i] = words[i] << shift | below[i] >>> 1 >>> ~shift | others[i];
        }
    }

    /** Recomputes the kept products with the sacrificed triples. The result is zero where both or neither are wrong. */
    private Bits errorBetween(Engine engine, Triples kept, Triples sacrificed) {
        long[] d = engine.open(Opening.SACRIFICE, sacrificed.a().add(kept.a()));
        long[] e = engine.open(Opening.SACRIFICE, sacrificed.b().add(kept.b()));
        Bits error = sacrificed.product(engine, kept.a(), kept.b(), d, e).add(kept.c());
        for (long[] plane : error.planes()) {
            plane[words() - 1] &= (1L << prime % Long.SIZE) - 1;
        }
        return error;
    }
}
