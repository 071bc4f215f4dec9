package io.coseal.mpc.engine;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Random shared bits a and b, and c = a ∧ b. Each serves one AND gate, once. */
public record Triples(Bits a, Bits b, Bits c) implements Stock.Item<Triples> {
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

    /** Beaver's product: a share of x ∧ y, given the opened d = x ⊕ a and e = y ⊕ b. It takes c's place. */
    public Bits product(Engine engine, long[] d, long[] e) {
        c.accumulate(b, d);
        c.accumulate(a, e);
        return engine.addConstant(c, Lanes.and(d, e));
    }

    @Override
    public void wipe() {
        a.wipe();
        b.wipe();
        c.wipe();
    }
}
