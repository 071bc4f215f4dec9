package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.TripleCheck;
import io.coseal.mpc.engine.Triples;
import java.util.List;

/** Makes verified triples: one array is kept, and three more are sacrificed to check it. A cheat passes with 1/P³ ≈ 2^-63. */
final class TripleFactory {
    /** The largest prime below 2^21. */
    static final int P = 2_097_143;

    static final TripleCheck CHECK = new TripleCheck(P);
    static final int WORDS = CHECK.words();

    private static final int SACRIFICES = 3;

    private TripleFactory() {}

    static Triples batch(Engine engine, BitSharing sharing, RandomSharings random) {
        List<Triples> arrays = sharing.uncheckedTriples(random, 1 + SACRIFICES, WORDS);
        return CHECK.verify(engine, arrays.get(0), arrays.subList(1, arrays.size()));
    }
}
