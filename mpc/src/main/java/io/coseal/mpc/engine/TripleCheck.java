package io.coseal.mpc.engine;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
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
        return new Rotation(prime).words();
    }

    /** Gives what is left of the kept array, and spoils the others. */
    public Triples verify(Engine engine, Triples kept, List<Triples> sacrificed) {
        Prg coin = new Prg(LabelledHash.of("triple check").with(engine.coin()));
        List<Bits> errors = new ArrayList<>();
        for (Triples triples : sacrificed) {
            new Rotation(prime).rotate(triples, coin.below(prime));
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
