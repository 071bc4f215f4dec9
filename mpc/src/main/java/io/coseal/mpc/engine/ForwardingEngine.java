package io.coseal.mpc.engine;

import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.Optional;

/**
 * An engine that leaves all to another, but what a subclass overrides. The other's calls to itself do not come back
 * here, so a subclass that replaces {@code mask} must replace {@code summandsOf} too.
 */
public abstract class ForwardingEngine implements Engine {
    private final Engine engine;

    protected ForwardingEngine(Engine engine) {
        this.engine = engine;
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
    public Bits addConstant(Bits target, long[] words) {
        return engine.addConstant(target, words);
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
    public Optional<Mask> randomIntegers(int words, int width) {
        return engine.randomIntegers(words, width);
    }

    @Override
    public Triples triples(int words) {
        return engine.triples(words);
    }

    @Override
    public Optional<Bits> multiply(Bits x, Bits y) {
        return engine.multiply(x, y);
    }

    @Override
    public FieldTriples products(int count) {
        return engine.products(count);
    }

    @Override
    public Mask mask(int words) {
        return engine.mask(words);
    }

    @Override
    public List<SharedInts> summandsOf(Shares x) {
        return engine.summandsOf(x);
    }

    @Override
    public byte[] coin() {
        return engine.coin();
    }

    @Override
    public void observe(OpeningObserver observer) {
        engine.observe(observer);
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        return engine.open(kind, shares);
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        return engine.open(kind, bits);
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
    public void settle() {
        engine.settle();
    }

    @Override
    public boolean hasMacs() {
        return engine.hasMacs();
    }

    @Override
    public boolean isDealt() {
        return engine.isDealt();
    }

    @Override
    public boolean isSupplied() {
        return engine.isSupplied();
    }

    @Override
    public Engine checkingPreprocessing() {
        return engine.checkingPreprocessing();
    }

    @Override
    public void close() {
        engine.close();
    }
}
