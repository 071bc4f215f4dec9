package io.coseal.mpc.provider;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.garble.Garbler;
import io.coseal.mpc.threshold.MacKeys;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/**
 * The provider's side of one session's garbled stages: an endless stream of tables, in pieces. A thread of its own
 * garbles only as far as the evaluator has asked, so it holds one piece and one circuit's live wires.
 */
final class GarbledTableStream {
    static final int PIECE_WORDS = 1 << 17;

    /** How far ahead the evaluator asks. */
    static final int WINDOW = 32;

    private final ProviderRequest.Session session;
    private final BatchShape shape;
    private final List<byte[]> seeds;
    private final MacKeys keys;
    private final Map<Long, CompletableFuture<byte[]>> asked = new HashMap<>();
    private long next;
    private boolean ended;
    private byte[] piece = new byte[PIECE_WORDS * Long.BYTES];
    private LongBuffer room = Packing.view(piece);

    GarbledTableStream(ProviderRequest.Session session, BatchShape shape, List<byte[]> seeds) {
        this.session = session;
        this.shape = shape;
        this.seeds = seeds;
        keys = MacKeys.sum(seeds);
        Thread thread = new Thread(this::garbleAll, "garbling");
        thread.setDaemon(true);
        thread.start();
    }

    /** Each piece is given once. The answer is empty for one that is past, or too far ahead. */
    synchronized CompletableFuture<byte[]> piece(long index) {
        if (ended || index < next || index > next + 2 * WINDOW || asked.containsKey(index)) {
            return CompletableFuture.completedFuture(new byte[0]);
        }
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        asked.put(index, answer);
        notifyAll();
        return answer;
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    private void garbleAll() {
        try {
            for (long serial = 0; ; serial++) {
                garble(serial);
            }
        } catch (CancellationException e) {
            // The session is over.
        } finally {
            end();
            seeds.forEach(seed -> Arrays.fill(seed, (byte) 0));
            asked.values().forEach(answer -> answer.complete(new byte[0]));
        }
    }

    private void garble(long serial) {
        StrictStage stage = StageShare.stageOf(serial);
        StageShare sum = seeds.stream()
                .map(seed -> StageShare.expand(seed, session, shape, serial))
                .reduce(StageShare::add)
                .orElseThrow();
        long[] mask = sum.mask().planes()[0];
        Arrays.stream(Bits.ofPlanes(keys.authenticate(mask, true))
                        .add(sum.mask())
                        .planes())
                .forEach(this::write);

        sum.delta()[0] |= 1;
        Garbler garbler = new Garbler(sum.delta(), StageShare.circuit(session, shape, serial), this::write);
        Bits outputs = Bits.concat(stage.apply(
                garbler, shape, garbler.addConstant(sum.labels(), mask).cut(stage.inputWords(shape))));
        Bits ones = Bits.ofPlanes(keys.authenticate(WordArrays.filled(outputs.words(), -1L), true));
        garbler.translate(outputs, sum.outputs(), ones.add(sum.outputs()));
        sum.wipe();
    }

    private void write(long[] words) {
        for (int done = 0; done < words.length; ) {
            int length = Math.min(words.length - done, room.remaining());
            room.put(words, done, length);
            done += length;
            if (!room.hasRemaining()) {
                awaitRequest().complete(piece);
                piece = new byte[piece.length];
                room = Packing.view(piece);
            }
        }
    }

    private synchronized CompletableFuture<byte[]> awaitRequest() {
        try {
            while (!ended && !asked.containsKey(next)) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            ended = true;
        }
        if (ended) {
            throw new CancellationException();
        }
        return requireNonNull(asked.remove(next++));
    }
}
