package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Shamir sharing of degree t among 2t + 1 parties, actively secure with abort. */
public final class MajorityEngine implements Engine {
    private final BitSharing sharing;
    private final RandomSharings random;
    private final ZeroSharing zeros;
    private final BiFunction<Opening, int[], int[]> residueOpener;

    private final PreprocessingPool<Triples> pool;
    private final FieldTripleFactory productFactory;
    private OpeningObserver observer = OpeningObserver.NONE;

    /** @param lane names one thread's work within the group. Each lane needs links of its own. */
    public MajorityEngine(Links links, GroupSeeds group, String lane) {
        MessageRounds rounds = new MessageRounds(links, group.members());
        Function<NodeSet, LabelledHash> seeds = group.lane(lane);
        BinaryField field = new BinaryField(group.members());
        byte[] laneId = LabelledHash.of("lane").with(group.id()).with(lane).digest();
        zeros = new ZeroSharing(
                links.self(),
                rounds.peers(),
                peer -> seeds.apply(NodeSet.of(links.self(), peer)).with("zeros"));
        boolean online = lane.equals(EngineGroup.ONLINE_LANE);
        Function<BiFunction<Opening, long[][], long[][]>, BitSharing> shamir = opener ->
                new ShamirBits(rounds, field, zeros, new PartitionedOpener(rounds, field, laneId), opener, online);
        if (group.isSmall()) {
            RingTopology ring = new RingTopology(rounds, seeds);
            sharing = group.members().size() == 3
                    ? new ReplicatedBits(rounds, ring, zeros)
                    : shamir.apply(new RingTopologyOpener<>(ring, field)::open);
            random = new Prss(rounds, sharing, seeds);
            residueOpener = new RingTopologyOpener<>(ring, new PrimeField())::open;
        } else {
            sharing = shamir.apply(new DelegatedOpener<>(rounds, field)::open);
            random = new RandomnessExtraction(this, rounds, field, seeds, laneId);
            residueOpener = new DelegatedOpener<>(rounds, new PrimeField())::open;
        }
        pool = new PreprocessingPool<>(() -> TripleFactory.batch(this, sharing, random));
        productFactory = new FieldTripleFactory(this, rounds, random, zeros);
    }

    /** Sets up a group that has one lane, for a task that is run once. */
    public static Engine start(Links links, NodeSet members, byte[] task) {
        return GroupSeeds.agree(new MessageRounds(links, members), task).only(links);
    }

    @Override
    public Shares constant(int[] values) {
        return Shares.ofPlanes(values.clone());
    }

    @Override
    public Bits constant(long[] words) {
        return addConstant(Bits.ofPlanes(WordArrays.zeros(sharing.planes(), words.length)), words);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        sharing.addConstant(target.planes(), words);
        return target;
    }

    @Override
    public Shares randomShares(int count) {
        return random.residues(count);
    }

    @Override
    public Bits randomBits(int words) {
        return random.bits(words);
    }

    @Override
    public Triples triples(int words) {
        return pool.take(words);
    }

    @Override
    public FieldTriples products(int count) {
        return productFactory.make(count);
    }

    @Override
    public Mask mask(int words) {
        return random.mask(words);
    }

    @Override
    public List<SharedInts> summandsOf(Shares x) {
        return random instanceof Prss prss
                ? prss.mask(x.count() / Long.SIZE, r -> open(Opening.MASKED, x.minus(r)))
                        .summands()
                : Engine.super.summandsOf(x);
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        int[] values = residueOpener.apply(kind, shares.planes()[0]);
        observer.opened(kind, values);
        return values;
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        long[] words = sharing.open(kind, bits.planes());
        observer.opened(kind, words);
        return words;
    }

    @Override
    public void observe(OpeningObserver next) {
        observer = next;
    }

    @Override
    public Shares load(int[] shamirShare) {
        return Shares.ofPlanes(shamirShare.clone());
    }

    @Override
    public int[] unload(Shares shares) {
        return shares.planes()[0].clone();
    }

    @Override
    public void close() {
        random.wipe();
        zeros.wipe();
        pool.wipe();
    }
}
