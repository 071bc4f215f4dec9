package io.coseal.mpc.engine;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Random shared bits a and b, and c = a ∧ b. Each serves one AND gate, once. */
public record Triples(Bits a, Bits b, Bits c) implements PreprocessingPool.Item<Triples> {
    @Override
    public Triples followedBy(List<Triples> others) {
        List<Triples> parts = Stream.concat(Stream.of(this), others.stream()).toList();
        return new Triples(
                Bits.concat(parts.stream().map(Triples::a).toList()),
                Bits.concat(parts.stream().map(Triples::b).toList()),
                Bits.concat(parts.stream().map(Triples::c).toList()));
    }

    @Override
    public int words() {
        return a.words();
    }

    public Triples map(UnaryOperator<Bits> function) {
        return new Triples(function.apply(a), function.apply(b), function.apply(c));
    }

    @Override
    public Triples slice(int firstWord, int words) {
        return map(bits -> bits.slice(firstWord, words));
    }

    /** Beaver's product: with d = x ⊕ a and e = y ⊕ b open, x ∧ y is c ⊕ d·y ⊕ e·x ⊕ d·e. It takes c's place, and spoils d. */
    public Bits product(Engine engine, Bits x, Bits y, long[] d, long[] e) {
        for (int plane = 0; plane < c.planes().length; plane++) {
            addCrossTerms(c.planes()[plane], x.planes()[plane], y.planes()[plane], d, e);
        }
        for (int i = 0; i < d.length; i++) {
            d[i] &= e[i];
        }
        return engine.addConstant(c, d);
    }

    @Override
    public void wipe() {
        a.wipe();
        b.wipe();
        c.wipe();
    }

    private static void addCrossTerms(long[] c, long[] x, long[] y, long[] d, long[] e) {
        for (int i = 0; i < c.length; i++) {
            c[i] ^= (d[i] & y[i]) ^ (e[i] & x[i]);
        }
    }
}
