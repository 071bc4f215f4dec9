package io.coseal.mpc.protocol;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Opening;
import java.util.List;

/** An engine with no parties and no secrets, in which every value is zero. It counts the triples that a circuit takes. */
final class Rehearsal implements Engine {
    private int tripleWords;

    int tripleWords() {
        return tripleWords;
    }

    @Override
    public Triples triples(int words) {
        tripleWords += words;
        return new Triples(randomBits(words), randomBits(words), randomBits(words));
    }

    @Override
    public Shares randomShares(int count) {
        return Shares.ofPlanes(new int[count]);
    }

    @Override
    public Bits randomBits(int words) {
        return Bits.ofPlanes(new long[words]);
    }

    @Override
    public Shares constant(int[] values) {
        return randomShares(values.length);
    }

    @Override
    public Bits constant(long[] words) {
        return randomBits(words.length);
    }

    @Override
    public Products products(int count) {
        return new Products(randomShares(count), randomShares(count), randomShares(count));
    }

    @Override
    public Mask mask(int words) {
        return new Mask(randomShares(words * Long.SIZE), List.of(new Gates(this).random(words, Field.BITS)));
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        return unload(shares);
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        return new long[bits.words()];
    }

    @Override
    public Shares load(int[] shamirShare) {
        return constant(shamirShare);
    }

    @Override
    public int[] unload(Shares shares) {
        return new int[shares.count()];
    }

    @Override
    public void close() {}
}
