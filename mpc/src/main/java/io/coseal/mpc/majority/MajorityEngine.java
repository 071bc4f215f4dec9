package io.coseal.mpc.majority;

import io.coseal.mpc.circuit.MaskSampling;
import io.coseal.mpc.circuit.SharedGates;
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
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Shamir sharing of degree t among 2t + 1 parties, actively secure with abort. */
public final class MajorityEngine implements Engine {
    /** A mask from seeds would have 35 summands among seven, and each takes a gate for every bit. */
    static final int SMALLEST_SET_TO_DEAL_MASKS = 7;

    private final Optional<RingTopology> ring;
    private final BitSharing sharing;
    private final RandomSharings random;
    private final RandomSharings masks;
    private final Multiplier multiplier;
    private final PreprocessingPool<Triples> pool;
    private final ZeroSharing zeros;
    private final BiFunction<Opening, int[], int[]> residueOpener;

    private final FieldTripleFactory productFactory;
    private OpeningObserver observer = OpeningObserver.NONE;

    /** @param lane names one thread's work within the group. Each lane needs links of its own. */
    public MajorityEngine(Links links, GroupSeeds group, String lane) {
        MessageRounds rounds = new MessageRounds(links, group.members());
        Function<NodeSet, LabelledHash> seeds = group.lane(lane);
        BinaryField field = BinaryField.of(group.members());
        byte[] laneId = LabelledHash.of("lane").with(group.id()).with(lane).digest();
        zeros = new ZeroSharing(
                links.self(),
                rounds.peers(),
                peer -> seeds.apply(NodeSet.of(links.self(), peer)).with("zeros"));

        int size = group.members().size();
        ring = group.isSmall() ? Optional.of(new RingTopology(rounds, seeds)) : Optional.empty();
        sharing = size == 3
                ? new ReplicatedBits(rounds, ring.orElseThrow(), zeros)
                : new ShamirBits(
                        rounds,
                        field,
                        zeros,
                        new PartitionedOpener(rounds, field, laneId),
                        opener(rounds, field),
                        lane.equals(EngineGroup.ONLINE_LANE));
        random = group.isSmall()
                ? new Prss(rounds, sharing, seeds)
                : new RandomnessExtraction(this, rounds, field, seeds, laneId);
        masks = size == SMALLEST_SET_TO_DEAL_MASKS
                ? new RandomnessExtraction(this, rounds, field, seeds, laneId)
                : random;
        residueOpener = opener(rounds, new PrimeField());
        multiplier = new Multiplier(sharing, random::bits, this::openAsTheyAre);
        pool = new PreprocessingPool<>(() -> verifiedTriples(multiplier.capacity()));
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
        return sharing instanceof ReplicatedBits ? verifiedTriples(words) : pool.take(words);
    }

    /** Among five or more, kings open a masked product, and no gate may build on an opening that is not checked yet. So they spend triples. */
    @Override
    public Optional<Bits> multiply(Bits x, Bits y) {
        return sharing instanceof ReplicatedBits ? Optional.of(multiplier.and(x, y)) : Optional.empty();
    }

    @Override
    public FieldTriples products(int count) {
        return productFactory.make(count);
    }

    @Override
    public Mask mask(int words) {
        return masks.mask(words);
    }

    @Override
    public Optional<Mask> randomIntegers(int words, int width) {
        return Optional.of(MaskSampling.randomIntegers(new SharedGates(this), words, width));
    }

    @Override
    public List<SharedInts> summandsOf(Shares x) {
        return masks instanceof Prss prss
                ? prss.mask(x.count() / Long.SIZE, r -> open(Opening.MASKED, x.minus(r)))
                        .summands()
                : Engine.super.summandsOf(x);
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        settle();
        int[] values = residueOpener.apply(kind, shares.planes()[0]);
        observer.opened(kind, values);
        return values;
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        settle();
        return openAsTheyAre(kind, bits);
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
    public void settle() {
        multiplier.verify();
    }

    @Override
    public void close() {
        random.wipe();
        masks.wipe();
        zeros.wipe();
        multiplier.wipe();
        pool.wipe();
        ring.ifPresent(RingTopology::wipe);
    }

    private Triples verifiedTriples(int words) {
        Bits a = random.bits(words);
        Bits b = random.bits(words);
        Triples triples = new Triples(a, b, multiplier.and(a, b));
        settle();
        return triples;
    }

    private long[] openAsTheyAre(Opening kind, Bits bits) {
        long[] words = sharing.open(kind, bits.planes());
        observer.opened(kind, words);
        return words;
    }

    private <V> BiFunction<Opening, V, V> opener(MessageRounds rounds, VectorField<V> field) {
        return ring.isPresent()
                ? new RingTopologyOpener<>(ring.get(), field)::open
                : new DelegatedOpener<>(rounds, field)::open;
    }
}
