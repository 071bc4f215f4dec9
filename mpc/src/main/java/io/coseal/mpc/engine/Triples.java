package io.coseal.mpc.engine;

import java.util.List;
import java.util.function.UnaryOperator;

/** Random shared bits a and b, and c = a ∧ b. Each serves one AND gate, once. */
public record Triples(Bits a, Bits b, Bits c) {
    public static Triples concat(List<Triples> parts) {
        return new Triples(
                Bits.concat(parts.stream().map(Triples::a).toList()),
                Bits.concat(parts.stream().map(Triples::b).toList()),
                Bits.concat(parts.stream().map(Triples::c).toList()));
    }

    public int words() {
        return a.words();
    }

    public Triples map(UnaryOperator<Bits> function) {
        return new Triples(function.apply(a), function.apply(b), function.apply(c));
    }

    public Triples slice(int firstWord, int words) {
        return map(bits -> bits.slice(firstWord, words));
    }

    /** Beaver's product: a share of x ∧ y, given the opened d = x ⊕ a and e = y ⊕ b. It takes c's place. */
    public Bits product(Engine engine, long[] d, long[] e) {
        c.accumulate(b, d);
        c.accumulate(a, e);
        return engine.addConstant(c, Lanes.and(d, e));
    }

    public void wipe() {
        a.wipe();
        b.wipe();
        c.wipe();
    }
}
