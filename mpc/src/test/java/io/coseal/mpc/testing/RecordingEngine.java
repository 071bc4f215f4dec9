package io.coseal.mpc.testing;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Writes down everything that a protocol opens. Bits are recorded as 0 and 1. */
public final class RecordingEngine implements Engine {
    public record Opened(Opening kind, boolean bits, int[] values) {}

    private final Engine engine;
    private final List<Opened> transcript = new ArrayList<>();

    public RecordingEngine(Engine engine) {
        this.engine = engine;
    }

    public List<Opened> transcript() {
        return transcript;
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        int[] values = engine.open(kind, shares);
        transcript.add(new Opened(kind, false, values.clone()));
        return values;
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        long[] words = engine.open(kind, bits);
        transcript.add(new Opened(kind, true, Lanes.unslice(new long[][] {words})));
        return words;
    }

    @Override
    public Shares constant(int[] values) {
        return engine.constant(values);
    }

    @Override
    public Bits constant(long[] words) {
        return engine.constant(words);
    }

    @Override
    public Shares randomShares(int count) {
        return engine.randomShares(count);
    }

    @Override
    public Bits randomBits(int words) {
        return engine.randomBits(words);
    }

    @Override
    public Triples triples(int words) {
        return engine.triples(words);
    }

    @Override
    public Products products(int count) {
        return engine.products(count);
    }

    @Override
    public Mask mask(int words) {
        return engine.mask(words);
    }

    @Override
    public Shares load(int[] shamirShare) {
        return engine.load(shamirShare);
    }

    @Override
    public int[] unload(Shares shares) {
        return engine.unload(shares);
    }

    @Override
    public Optional<Mask> randomIntegers(int words, int width) {
        return engine.randomIntegers(words, width);
    }

    @Override
    public void settle() {
        engine.settle();
    }

    @Override
    public boolean isDealt() {
        return engine.isDealt();
    }

    @Override
    public void close() {
        engine.close();
    }
}
