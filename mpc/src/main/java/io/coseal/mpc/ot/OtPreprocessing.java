package io.coseal.mpc.ot;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.threshold.CheckedOpener;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;

/** One lane's supply, which the members make as it is drawn, in batches that fit a message. Only triples are made ahead of need. */
final class OtPreprocessing implements PreprocessingSource.Joint {
    private final OtLane lane;
    private final List<PeerStreams> streams;
    private final PreprocessingPool<Triples> triples = new PreprocessingPool<>(this::nextTriples);
    private long triplesMade;

    OtPreprocessing(PairwiseRounds rounds, String name, List<PairSeeds> seeds, MacKeys macKeys, CheckedOpener opener) {
        Prg random = Prg.fresh();
        streams = seeds.stream().map(pair -> PeerStreams.of(pair, name, random)).toList();
        List<VerifierKeys> keys = streams.stream().map(PeerStreams::keys).toList();
        TagOpener tags = new TagOpener(rounds, keys);
        ZeroSharing zeros = new ZeroSharing(
                rounds.self(),
                rounds.peers(),
                id -> LabelledHash.of("parts of zero")
                        .with(seeds.get(rounds.peers().indexOf(id)).zeros())
                        .with(name));
        lane = new OtLane(
                rounds,
                keys,
                random,
                new BitAuthenticator(rounds, streams, tags, random)::authenticate,
                new ResidueAuthenticator(rounds, streams, tags, random)::authenticate,
                new EngineShares(rounds, macKeys, zeros),
                opener);
    }

    @Override
    public Bits bits(int words) {
        return inBatches(words, BitAuthenticator.MOST_WORDS, lane::randomBits, Bits::concat, Bits::wipe);
    }

    @Override
    public Shares residues(int count) {
        return inBatches(count, ResidueAuthenticator.MOST_VALUES, lane::randomResidues, Shares::concat, Shares::wipe);
    }

    @Override
    public Triples triples(int words) {
        return triples.take(words);
    }

    @Override
    public FieldTriples products(int count) {
        return inBatches(
                (count + Long.SIZE - 1) / Long.SIZE,
                FieldProducts.MOST_WORDS,
                words -> FieldProducts.make(lane, words),
                batches -> new FieldTriples(
                        first(count, batches, FieldTriples::a),
                        first(count, batches, FieldTriples::b),
                        first(count, batches, FieldTriples::c)),
                FieldTriples::wipe);
    }

    @Override
    public Mask mask(int words) {
        try (WipeScope scratch = new WipeScope()) {
            return withSummand(scratch.add(lane.random().residues(words * Long.SIZE)));
        }
    }

    @Override
    public Mask withSummand(int[] own) {
        IntBuffer rest = IntBuffer.wrap(own);
        return inBatches(
                own.length,
                Masks.MOST_WORDS * Long.SIZE,
                count -> {
                    int[] batch = new int[count];
                    rest.get(batch);
                    return Masks.of(lane, batch);
                },
                batches -> batches.get(0).followedBy(batches.subList(1, batches.size())),
                Mask::wipe);
    }

    @Override
    public void close() {
        triples.wipe();
        streams.forEach(PeerStreams::wipe);
        lane.shares().wipe();
        lane.random().wipe();
    }

    private Triples nextTriples() {
        AndTriples batch = AndTriples.after(triplesMade);
        triplesMade += batch.length();
        return batch.make(lane);
    }

    /** @param join must copy the batches */
    private static <T> T inBatches(
            int size, int most, IntFunction<T> batch, Function<List<T>, T> join, Consumer<T> wipe) {
        List<T> batches = new ArrayList<>();
        try {
            for (int made = 0; made < size; made += most) {
                batches.add(batch.apply(Math.min(most, size - made)));
            }
            return join.apply(batches);
        } finally {
            batches.forEach(wipe);
        }
    }

    private static Shares first(int count, List<FieldTriples> batches, Function<FieldTriples, Shares> part) {
        try (WipeScope scratch = new WipeScope()) {
            return scratch.add(Shares.concat(batches.stream().map(part).toList()))
                    .slice(0, count);
        }
    }
}
