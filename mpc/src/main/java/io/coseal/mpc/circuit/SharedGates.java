package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.Optional;

/** Gates on an engine's shared bits, where a layer of ANDs takes a round. */
public final class SharedGates implements BooleanGates {
    /** Keeps one message to at most 1.5 MB, however wide the layer. */
    private static final int WORDS_PER_ROUND = 1 << 15;

    private final Engine engine;
    private final Optional<PreprocessingPool<Triples>> reserved;

    /** Has the engine multiply, or make triples as they are needed. */
    public SharedGates(Engine engine) {
        this.engine = engine;
        reserved = Optional.empty();
    }

    /** Uses only triples that were made earlier. */
    public SharedGates(Engine engine, PreprocessingPool<Triples> reserved) {
        this.engine = engine;
        this.reserved = Optional.of(reserved);
    }

    public Engine engine() {
        return engine;
    }

    @Override
    public Bits constant(long[] words) {
        return engine.constant(words);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        return engine.addConstant(target, words);
    }

    public SharedInts random(int words, int width) {
        return new SharedInts(engine.randomBits(words * width).split(width));
    }

    long[][] openSlices(Opening kind, SharedInts x) {
        return WordArrays.split(engine.open(kind, Bits.concat(x.bits())), x.width());
    }

    public int[] open(Opening kind, SharedInts x) {
        return WordArrays.unslice(openSlices(kind, x));
    }

    @Override
    public Bits and(Bits x, Bits y) {
        if (x.words() > WORDS_PER_ROUND) {
            int rest = x.words() - WORDS_PER_ROUND;
            return Bits.concat(List.of(
                    and(x.slice(0, WORDS_PER_ROUND), y.slice(0, WORDS_PER_ROUND)),
                    and(x.slice(WORDS_PER_ROUND, rest), y.slice(WORDS_PER_ROUND, rest))));
        }
        if (reserved.isPresent()) {
            return spend(reserved.get().take(x.words()), x, y);
        }
        return engine.multiply(x, y).orElseGet(() -> spend(engine.triples(x.words()), x, y));
    }

    private Bits spend(Triples triple, Bits x, Bits y) {
        Bits masked = Bits.concat(List.of(triple.a().add(x), triple.b().add(y)));
        long[][] de = WordArrays.split(engine.open(Opening.MASKED, masked), 2);
        return triple.product(engine, x, y, de[0], de[1]);
    }
}
