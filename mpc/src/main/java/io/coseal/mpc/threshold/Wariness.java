package io.coseal.mpc.threshold;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.Modular;
import io.coseal.mpc.circuit.Sampling;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.TripleCheck;
import io.coseal.mpc.engine.TripleStock;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * An engine that checks what the provider dealt, so that it cannot bias a new key unnoticed (Duolithium,
 * §4.1). The provider never sees the nodes' coins, so it cannot know which pieces will meet.
 */
final class Wariness implements Engine {
    /** With three sacrifices, 2^-51. */
    private static final TripleCheck TRIPLES = new TripleCheck((1 << 17) - 1);

    private static final int TRIPLE_SACRIFICES = 3;

    /** A wrong mask must meet its like in each of four shuffles of 2^11 or more: 2^-44. */
    private static final int MASK_SACRIFICES = 4;

    private static final int FEWEST_MASK_WORDS = 32;

    private final Engine engine;
    private final TripleStock stock;

    Wariness(Engine engine) {
        this.engine = engine;
        Supplier<Triples> array = () -> engine.triples(TRIPLES.words());
        stock = new TripleStock(() -> TRIPLES.verify(
                engine,
                array.get(),
                Stream.generate(array).limit(TRIPLE_SACRIFICES).toList()));
    }

    @Override
    public Triples triples(int words) {
        return stock.take(words);
    }

    /** The sum of two masks must be the same in both domains. One opened word rules out the same error in all. */
    @Override
    public Mask mask(int words) {
        int total = Math.max(FEWEST_MASK_WORDS, words + 1);
        Gates gates = new Gates(this);
        Mask kept = engine.mask(total);
        Word bits = kept.summands().get(0);
        for (int round = 0; round < MASK_SACRIFICES; round++) {
            Mask spent = engine.mask(total);
            int[] order = shuffled(total * Long.SIZE);
            Shares value = spent.value().at(order);
            requireSame(
                    gates,
                    kept.value().plus(value),
                    Modular.sumModQ(
                            gates,
                            List.of(bits, Sampling.gather(spent.summands().get(0), order)),
                            Field.BITS));
        }
        requireSame(gates, kept.value().slice(words * Long.SIZE, Long.SIZE), bits.map(slice -> slice.slice(words, 1)));
        return new Mask(kept.value().slice(0, words * Long.SIZE), List.of(bits.map(slice -> slice.slice(0, words))));
    }

    @Override
    public Products products(int count) {
        throw new UnsupportedOperationException("key generation multiplies no shared values mod q");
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

    /** The engine under it goes on. */
    @Override
    public void close() {
        stock.wipe();
    }

    private void requireSame(Gates gates, Shares value, Word bits) {
        if (!Arrays.equals(engine.open(Opening.SACRIFICE, value), gates.open(Opening.SACRIFICE, bits))) {
            throw new CheatingException("the provider dealt a wrong mask");
        }
    }

    private int[] shuffled(int count) {
        Generator coin = new Generator(Binding.of("mask check").with(engine.coin()));
        int[] order = new int[count];
        for (int i = 0; i < count; i++) {
            int j = coin.below(i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        return order;
    }
}
