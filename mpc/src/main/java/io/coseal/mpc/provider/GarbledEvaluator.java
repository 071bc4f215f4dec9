package io.coseal.mpc.provider;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.garble.Evaluator;
import io.coseal.mpc.garble.Garbler;
import io.coseal.mpc.garble.Labels;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.wire.json.Json;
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
final class GarbledEvaluator implements StageEvaluator {
    private final Engine engine;
    private final MessageRounds rounds;
    private final Links links;
    private final ProviderRequest.Session session;
    private final byte[] seed;
    private final BatchShape shape;
    private final Deque<CompletableFuture<byte[]>> pieces = new ArrayDeque<>();
    private LongBuffer piece = LongBuffer.allocate(0);
    private long piecesAsked;
    private long serial;

    GarbledEvaluator(Engine engine, Links links, ProviderRequest.Session session, byte[] seed, BatchShape shape) {
        this.engine = engine;
        this.links = links;
        this.session = session;
        this.seed = seed;
        this.shape = shape;
        rounds = new MessageRounds(links, new NodeSet(session.members()));
        if (isEvaluator()) {
            askAhead();
        }
    }

    @Override
    public List<Bits> run(StrictStage stage, List<Bits> inputs) {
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
                rounds.send(session.corrected(), Step.LABELS, Packing.bytes(labels.planes()));
            }
            return own.outputs().cut(stage.outputWords(shape));
        } finally {
            own.wipe();
        }
    }

    @Override
    public void wipe() {
        // With a seed of zeros, a further run would send labels that anyone can compute.
        System.arraycopy(Prg.freshBytes(seed.length), 0, seed, 0, seed.length);
        pieces.clear();
    }

    private Bits evaluate(StrictStage stage, long number, Bits labels) {
        for (int peer : rounds.peers()) {
            byte[] theirs = rounds.receive(peer, Step.LABELS, Labels.PLANES * labels.words() * Long.BYTES);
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
                piece = Packing.view(ProviderPreprocessing.await(pieces.remove()));
                if (piece.remaining() != GarbledTableStream.PIECE_WORDS) {
                    throw ProviderSession.providerDown();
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
        while (pieces.size() < GarbledTableStream.WINDOW) {
            pieces.add(links.askProvider(Json.bytes(new ProviderRequest.Tables(session, shape, piecesAsked++))));
        }
    }
}
