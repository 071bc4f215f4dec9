package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.circuit.Stage;
import io.coseal.mpc.circuit.Stages;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.garble.Evaluator;
import io.coseal.mpc.garble.Garbler;
import io.coseal.mpc.garble.Labels;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.wire.Json;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Runs each stage in two rounds, however deep it is. The members open its inputs under a mask, and send the evaluator
 * their shares of the labels that go with that. The evaluator's output labels then translate into its share of the
 * outputs, MACs included, so whatever anyone does wrong shows in the next MAC check. docs/security.md has the argument.
 */
final class GarbledStages implements Stages {
    private final Engine engine;
    private final Conversation conversation;
    private final Links links;
    private final Request.Session session;
    private final byte[] seed;
    private final Shape shape;
    private final Deque<CompletableFuture<byte[]>> pieces = new ArrayDeque<>();
    private LongBuffer piece = LongBuffer.allocate(0);
    private long piecesAsked;
    private long serial;

    GarbledStages(Engine engine, Links links, Request.Session session, byte[] seed, Shape shape) {
        this.engine = engine;
        this.links = links;
        this.session = session;
        this.seed = seed;
        this.shape = shape;
        conversation = new Conversation(links, new Members(session.members()));
        if (isEvaluator()) {
            askAhead();
        }
    }

    @Override
    public List<Bits> run(Stage stage, List<Bits> inputs) {
        // The number is spent first: a second set of labels for one circuit would give away Δ.
        long number = serial++;
        if (stage != StageShare.stageOf(number)) {
            throw new IllegalStateException("the stages must run in their order");
        }
        StageShare own = StageShare.expand(seed, session, shape, number);
        try {
            if (isEvaluator()) {
                own.mask()
                        .add(StageShare.planes(
                                this::read, StageShare.PLANES, own.mask().words()));
            }
            long[] masked = engine.open(Opening.MASKED, Bits.concat(inputs).xor(own.mask()));
            own.delta()[0] |= isEvaluator() ? 1 : 0;
            Bits labels = Garbler.shift(own.labels(), masked, own.delta());
            if (isEvaluator()) {
                own.outputs().add(evaluate(stage, number, labels));
            } else {
                conversation.send(session.corrected(), Step.LABELS, Packing.bytes(labels.planes()));
            }
            return own.outputs().cut(stage.outputWords(shape));
        } finally {
            own.wipe();
        }
    }

    @Override
    public void wipe() {
        // With a seed of zeros, a further run would send labels that anyone can compute.
        System.arraycopy(Generator.freshBytes(seed.length), 0, seed, 0, seed.length);
        pieces.clear();
    }

    private Bits evaluate(Stage stage, long number, Bits labels) {
        for (int peer : conversation.peers()) {
            byte[] theirs = conversation.receive(peer, Step.LABELS, Labels.PLANES * labels.words() * Long.BYTES);
            labels.add(Bits.ofPlanes(Packing.planes(theirs, Labels.PLANES)));
        }
        Evaluator evaluator = new Evaluator(StageShare.circuit(session, shape, number), this::read);
        return evaluator.translate(
                Bits.concat(stage.apply(evaluator, shape, labels.cut(stage.inputWords(shape)))), StageShare.PLANES);
    }

    private boolean isEvaluator() {
        return links.self() == session.corrected();
    }

    private long[] read(int count) {
        long[] words = new long[count];
        for (int done = 0; done < count; ) {
            if (!piece.hasRemaining()) {
                piece = Packing.view(Feed.await(pieces.remove()));
                if (piece.remaining() != Garbling.PIECE_WORDS) {
                    throw ThresholdGroup.providerDown();
                }
                askAhead();
            }
            int length = Math.min(count - done, piece.remaining());
            piece.get(words, done, length);
            done += length;
        }
        return words;
    }

    private void askAhead() {
        while (pieces.size() < Garbling.WINDOW) {
            pieces.add(links.askProvider(Json.bytes(new Request.Tables(session, shape, piecesAsked++))));
        }
    }
}
