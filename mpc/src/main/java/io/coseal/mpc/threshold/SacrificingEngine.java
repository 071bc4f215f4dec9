package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.MaskCheck;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.ForwardingEngine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.TripleCheck;
import io.coseal.mpc.engine.Triples;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An engine that checks what the provider dealt, so that it cannot bias a new key unnoticed (Duolithium,
 * §4.1). The provider never sees the nodes' coins, so it cannot know which pieces will meet.
 */
final class SacrificingEngine extends ForwardingEngine {
    private static final int PRIME = (1 << 17) - 1;
    private static final TripleCheck TRIPLES = new TripleCheck(PRIME);

    /** A wrong triple passes with 2^-68. */
    private static final int TRIPLE_SACRIFICES = 4;

    private static final int MASK_ROWS = 2;

    private final PreprocessingPool<Triples> triples;
    private final PreprocessingPool<Mask> masks;

    SacrificingEngine(Engine engine) {
        super(engine);
        Supplier<Triples> array = () -> engine.triples(TRIPLES.words());
        triples = new PreprocessingPool<>(() -> TRIPLES.verify(
                engine,
                array.get(),
                Stream.generate(array).limit(TRIPLE_SACRIFICES).toList()));
        masks = new PreprocessingPool<>(() -> MaskCheck.verified(new SharedGates(this), engine::mask, MASK_ROWS));
    }

    @Override
    public Triples triples(int words) {
        return triples.take(words);
    }

    @Override
    public Mask mask(int words) {
        return masks.take(words);
    }

    @Override
    public List<SharedInts> summandsOf(Shares x) {
        return mask(x.count() / Long.SIZE).summandsOf(this, x);
    }

    @Override
    public Engine checkingPreprocessing() {
        return this;
    }

    /** The dealt ones are not checked, so these must come from bits and masks. */
    @Override
    public Optional<Mask> randomIntegers(int words, int width) {
        return Optional.empty();
    }

    @Override
    public FieldTriples products(int count) {
        throw new UnsupportedOperationException("key generation multiplies no shared values mod q");
    }

    /** The engine under it goes on. */
    @Override
    public void close() {
        triples.wipe();
        masks.wipe();
    }
}
