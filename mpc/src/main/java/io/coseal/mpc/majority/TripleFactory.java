package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Makes verified triples: one array is kept, and two more are sacrificed to check it.
 *
 * <p>After all errors are fixed, a coin rotates each sacrificed array by some number of bits. A wrong
 * triple passes only if it meets a wrong one in both. An array has a prime number P of triples, so any
 * pattern of errors but "all" differs from each of its own rotations, and at most one rotation of each
 * array fits: the cheat passes with probability 1/P² ≈ 2^-42. Opening one word rules out "all".
 */
final class TripleFactory {
    /** The largest prime below 2^21. */
    static final int P = 2_097_143;

    static final int WORDS = (P + Long.SIZE - 1) / Long.SIZE;
    private static final long LAST_WORD = (1L << P % Long.SIZE) - 1;
    private static final int SACRIFICES = 2;

    private final Engine engine;
    private final Conversation conversation;
    private final Multiplier multiplier;

    TripleFactory(Engine engine, Conversation conversation, Multiplier multiplier) {
        this.engine = engine;
        this.conversation = conversation;
        this.multiplier = multiplier;
    }

    Triples batch() {
        Binding announced = Binding.of("products");
        Triples kept = multiplier.triples(WORDS, announced);
        List<Triples> sacrificed = new ArrayList<>();
        for (int i = 0; i < SACRIFICES; i++) {
            sacrificed.add(multiplier.triples(WORDS, announced));
        }
        conversation.echo("products", announced);

        Generator coin = new Generator(Binding.of("triple check").with(engine.coin()));
        List<Bits> errors = new ArrayList<>();
        for (Triples triples : sacrificed) {
            int distance = coin.below(P);
            Bits difference = errorBetween(kept, triples.map(bits -> bits.map(plane -> rotate(plane, distance))));
            errors.add(Tagger.compress(Packing.bytes(coin.words(4)), difference));
        }
        Triples sample = kept.slice(0, 1);
        long[] abc = engine.open(Opening.SACRIFICE, Bits.concat(List.of(sample.a(), sample.b(), sample.c())));
        long[] compressedErrors = engine.open(Opening.CHECK, Bits.concat(errors));
        if ((abc[0] & abc[1]) != abc[2] || Arrays.stream(compressedErrors).anyMatch(word -> word != 0)) {
            throw new CheatingException("a multiplication triple is wrong");
        }
        // The first word is now public, and the last is only partly checked.
        return kept.slice(1, WORDS - 2);
    }

    /** Recomputes the kept products with the sacrificed triples. The result is zero where both or neither are wrong. */
    private Bits errorBetween(Triples kept, Triples sacrificed) {
        long[] d = engine.open(Opening.SACRIFICE, kept.a().xor(sacrificed.a()));
        long[] e = engine.open(Opening.SACRIFICE, kept.b().xor(sacrificed.b()));
        Bits error = sacrificed.product(engine, d, e).xor(kept.c());
        for (long[] plane : error.planes()) {
            plane[WORDS - 1] &= LAST_WORD;
        }
        return error;
    }

    /** Bit i of the result is bit (i + distance) mod P of the plane, for i below P. The rest are zero. */
    static long[] rotate(long[] plane, int distance) {
        long[] result = new long[WORDS];
        int wrap = P - distance;
        copyBits(plane, distance, result, 0, wrap);
        copyBits(plane, 0, result, wrap, distance);
        return result;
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
