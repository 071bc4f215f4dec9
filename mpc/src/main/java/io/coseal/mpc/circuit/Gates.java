package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Stock;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The gates that are not linear, and so need the engine. */
public final class Gates {
    /** Keeps one message to at most 1.5 MB, however wide the layer. */
    private static final int WORDS_PER_ROUND = 1 << 15;

    private final Engine engine;
    private final IntFunction<Triples> triples;

    /** Has the engine make triples as they are needed. */
    public Gates(Engine engine) {
        this.engine = engine;
        this.triples = engine::triples;
    }

    /** Uses only triples that were made earlier. */
    public Gates(Engine engine, Stock<Triples> reserved) {
        this.engine = engine;
        this.triples = reserved::take;
    }

    public Engine engine() {
        return engine;
    }

    public Bits not(Bits x) {
        return engine.addConstant(x.map(long[]::clone), Lanes.filled(x.words(), -1L));
    }

    public Word constant(int[] values, int width) {
        return new Word(
                Arrays.stream(Lanes.slice(values, width)).map(engine::constant).toList());
    }

    public Word random(int words, int width) {
        return new Word(engine.randomBits(words * width).split(width));
    }

    public long[][] openSlices(Opening kind, Word x) {
        return Lanes.split(engine.open(kind, Bits.concat(x.bits())), x.width());
    }

    public int[] open(Opening kind, Word x) {
        return Lanes.unslice(openSlices(kind, x));
    }

    public Bits and(Bits x, Bits y) {
        if (x.words() > WORDS_PER_ROUND) {
            int rest = x.words() - WORDS_PER_ROUND;
            return Bits.concat(List.of(
                    and(x.slice(0, WORDS_PER_ROUND), y.slice(0, WORDS_PER_ROUND)),
                    and(x.slice(WORDS_PER_ROUND, rest), y.slice(WORDS_PER_ROUND, rest))));
        }
        Triples triple = triples.apply(x.words());
        long[][] de = Lanes.split(
                engine.open(
                        Opening.MASKED,
                        Bits.concat(List.of(triple.a().add(x), triple.b().add(y)))),
                2);
        // Beaver's product, in the triple's own arrays: with d = x ⊕ a and e = y ⊕ b, it is c ⊕ d·y ⊕ e·x ⊕ d·e.
        triple.c().accumulate(y, de[0]);
        triple.c().accumulate(x, de[1]);
        return engine.addConstant(triple.c(), Lanes.and(de[0], de[1]));
    }

    /** Many gates on vectors of one length, side by side. */
    public List<Bits> and(List<Bits> xs, List<Bits> ys) {
        return xs.isEmpty() ? List.of() : and(Bits.concat(xs), Bits.concat(ys)).split(xs.size());
    }

    /** The product of all, as a tree. */
    public Bits all(List<Bits> factors) {
        if (factors.size() == 1) {
            return factors.get(0);
        }
        int half = factors.size() / 2;
        return all(Stream.concat(
                        and(factors.subList(0, half), factors.subList(half, 2 * half)).stream(),
                        factors.stream().skip(2L * half))
                .toList());
    }

    /** Takes ifSet where the condition is 1, and ifClear elsewhere. */
    public Word select(Bits condition, Word ifSet, Word ifClear) {
        List<Bits> change = and(ifSet.xor(ifClear).bits(), Collections.nCopies(ifSet.width(), condition));
        return ifClear.xor(new Word(change));
    }
}
