package io.coseal.mpc.engine;

import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

    /** Gives what is left of the kept array. */
    public Triples verify(Engine engine, Triples kept, List<Triples> sacrificed) {
        Generator coin = new Generator(Binding.of("triple check").with(engine.coin()));
        List<Bits> errors = new ArrayList<>();
        for (Triples triples : sacrificed) {
            int distance = coin.below(prime);
            Bits difference =
                    errorBetween(engine, kept, triples.map(bits -> bits.map(plane -> rotate(plane, distance))));
            errors.add(Tagger.compress(Packing.bytes(coin.words(4)), difference));
        }
        Triples sample = kept.slice(0, 1);
        long[] abc = engine.open(Opening.SACRIFICE, Bits.concat(List.of(sample.a(), sample.b(), sample.c())));
        long[] compressedErrors = engine.open(Opening.CHECK, Bits.concat(errors));
        if ((abc[0] & abc[1]) != abc[2] || Arrays.stream(compressedErrors).anyMatch(word -> word != 0)) {
            throw new CheatingException("a multiplication triple is wrong");
        }
        // The first word is now public, and the last is only partly checked.
        return kept.slice(1, words() - 2);
    }

    /** Bit i of the result is bit (i + distance) mod the prime of the plane, for i below the prime. The rest are zero. */
    public long[] rotate(long[] plane, int distance) {
        long[] result = new long[words()];
        int wrap = prime - distance;
        copyBits(plane, distance, result, 0, wrap);
        copyBits(plane, 0, result, wrap, distance);
        return result;
    }

    /** Recomputes the kept products with the sacrificed triples. The result is zero where both or neither are wrong. */
    private Bits errorBetween(Engine engine, Triples kept, Triples sacrificed) {
        long[] d = engine.open(Opening.SACRIFICE, kept.a().xor(sacrificed.a()));
        long[] e = engine.open(Opening.SACRIFICE, kept.b().xor(sacrificed.b()));
        Bits error = sacrificed.product(engine, d, e).add(kept.c());
        for (long[] plane : error.planes()) {
            plane[words() - 1] &= (1L << prime % Long.SIZE) - 1;
        }
        return error;
    }

    /** ORs a run of bits into a target that is zero there. */
    private static void copyBits(long[] source, int from, long[] target, int to, int count) {
        int head = Math.min(count, -to & 63);
        int words = (count - head) / Long.SIZE;
        int firstSource = (from + head) / Long.SIZE;
        int firstTarget = (to + head) / Long.SIZE;
        int shift = (from + head) % Long.SIZE;
        for (int i = 0; i < words; i++) {
            target[firstTarget + i] = source[firstSource + i] >>> shift | source[firstSource + i + 1] << 1 << ~shift;
        }
        for (int i = 0; i < count; i++) {
            if (i == head) {
                i += words * Long.SIZE;
            }
            if (i < count) {
                target[(to + i) / Long.SIZE] |= (source[(from + i) / Long.SIZE] >>> (from + i) & 1) << (to + i);
            }
        }
    }
}
