package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Products;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Stock;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.ZeroParts;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Shamir sharing of degree t among 2t + 1 parties, actively secure with abort. */
public final class MajorityEngine implements Engine {
    private final BinaryField field;
    private final Randomness random;
    private final ZeroParts zeros;
    private final BiFunction<Opening, int[], int[]> residueOpener;
    private final BiFunction<Opening, long[][], long[]> bitOpener;
    private final Stock<Triples> stock;
    private final ProductFactory productFactory;

    /** @param lane names one thread's work within the group. Each lane needs links of its own. */
    public MajorityEngine(Links links, GroupSeeds group, String lane) {
        Conversation conversation = new Conversation(links, group.members());
        Function<Members, Binding> seeds = group.lane(lane);
        field = new BinaryField(group.members());
        zeros = new ZeroParts(
                links.self(),
                conversation.peers(),
                peer -> seeds.apply(Members.of(links.self(), peer)).with("zeros"));
        if (group.isSmall()) {
            Ring ring = new Ring(conversation, seeds);
            random = new Prss(conversation, field, seeds);
            residueOpener = new ResidueOpener(ring)::open;
            bitOpener = new BitOpener(ring, field)::open;
        } else {
            Kings<long[][]> kings = new Kings<>(conversation, field);
            random = new Extraction(
                    this,
                    conversation,
                    field,
                    seeds,
                    Binding.of("lane").with(group.id()).with(lane).digest());
            residueOpener = new Kings<>(conversation, new PrimeField())::open;
            bitOpener = (kind, share) -> kings.open(kind, share)[0];
        }
        Multiplier multiplier = new Multiplier(conversation, field, random, zeros);
        stock = new Stock<>(() -> new TripleFactory(this, conversation, multiplier).batch());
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
        long[][] planes = new long[field.degree()][];
        Arrays.setAll(planes, p -> p == 0 ? words.clone() : new long[words.length]);
        return Bits.ofPlanes(planes);
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        Lanes.xorInto(target.planes()[0], words);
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
    public int[] open(Opening kind, Shares shares) {
        return residueOpener.apply(kind, shares.planes()[0]);
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        return bitOpener.apply(kind, bits.planes());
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
