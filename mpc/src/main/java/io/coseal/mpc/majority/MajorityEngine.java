package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Stock;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.engine.ZeroParts;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Shamir sharing of degree t among 2t + 1 parties, actively secure with abort. */
public final class MajorityEngine implements Engine {
    private final BitSharing sharing;
    private final Randomness random;
    private final ZeroParts zeros;
    private final BiFunction<Opening, int[], int[]> residueOpener;

    private final Stock<Triples> stock;
    private final ProductFactory productFactory;
    private OpeningObserver observer = OpeningObserver.NONE;

    /** @param lane names one thread's work within the group. Each lane needs links of its own. */
    public MajorityEngine(Links links, GroupSeeds group, String lane) {
        Conversation conversation = new Conversation(links, group.members());
        Function<Members, Binding> seeds = group.lane(lane);
        BinaryField field = new BinaryField(group.members());
        byte[] laneId = Binding.of("lane").with(group.id()).with(lane).digest();
        zeros = new ZeroParts(
                links.self(),
                conversation.peers(),
                peer -> seeds.apply(Members.of(links.self(), peer)).with("zeros"));
        Function<BiFunction<Opening, long[][], long[][]>, BitSharing> shamir = opener -> new ShamirBits(
                conversation,
                field,
                zeros,
                new Summation(conversation, field, laneId),
                opener,
                lane.equals(EngineGroup.ONLINE_LANE));
        if (group.isSmall()) {
            Ring ring = new Ring(conversation, seeds);
            sharing = group.members().size() == 3
                    ? new Replicated(conversation, ring, zeros)
                    : shamir.apply(new RingOpener<>(ring, field)::open);
            random = new Prss(conversation, sharing, seeds);
            residueOpener = new RingOpener<>(ring, new PrimeField())::open;
        } else {
            sharing = shamir.apply(new Kings<>(conversation, field)::open);
            random = new Extraction(this, conversation, field, seeds, laneId);
            residueOpener = new Kings<>(conversation, new PrimeField())::open;
        }
        stock = new Stock<>(() -> TripleFactory.batch(this, sharing, random));
        productFactory = new ProductFactory(this, conversation, random, zeros);
    }

    /** Sets up a group that has one lane, for a task that is run once. */
    public static Engine start(Links links, Members members, byte[] task) {
        return GroupSeeds.agree(new Conversation(links, members), task).only(links);
    }

    @Override
    public Shares constant(int[] values) {
        return Shares.ofPlanes(values.clone());
    }

    @Override
    public Bits constant(long[] words) {
        return addConstant(Bits.ofPlanes(Lanes.zeros(sharing.planes(), words.length)), words);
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
        return stock.take(words);
    }

    @Override
    public Products products(int count) {
        return productFactory.make(count);
    }

    @Override
    public Mask mask(int words) {
        return random.mask(words);
    }

    @Override
    public List<Word> summandsOf(Shares x) {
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
        stock.wipe();
    }
}
