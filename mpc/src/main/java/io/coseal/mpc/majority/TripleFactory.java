package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.TripleCheck;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import java.util.List;
import java.util.stream.Stream;

/** Makes verified triples: one array is kept, and two more are sacrificed to check it. A cheat passes with 1/P² ≈ 2^-42. */
final class TripleFactory {
    /** The largest prime below 2^21. */
    static final int P = 2_097_143;

    static final TripleCheck CHECK = new TripleCheck(P);
    static final int WORDS = CHECK.words();

    private static final int SACRIFICES = 2;

    private final Engine engine;
    private final Conversation conversation;
    private final Multiplier multiplier;

    TripleFactory(Engine engine, Conversation conversation, Multiplier multiplier) {
        this.engine = engine;
        this.conversation = conversation;
        this.multiplier = multiplier;
    }

    Triples batch() {
        Binding announced = Binding.of("products");
        Triples kept = multiplier.triples(WORDS, announced);
        List<Triples> sacrificed = Stream.generate(() -> multiplier.triples(WORDS, announced))
                .limit(SACRIFICES)
                .toList();
        conversation.echo("products", announced);
        return CHECK.verify(engine, kept, sacrificed);
    }
}
