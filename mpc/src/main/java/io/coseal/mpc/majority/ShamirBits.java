package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Bits among five or more parties, in Shamir's sharing over a {@link BinaryField}. */
final class ShamirBits implements BitSharing {
    /** From this length on, a third round costs less than checking each word as it comes. */
    private static final int LONG_OPENING = 256;

    private final MessageRounds rounds;
    private final BinaryField field;
    private final ZeroSharing zeros;
    private final PartitionedOpener summation;
    private final BiFunction<Opening, long[][], long[][]> quickOpener;
    private final boolean hurried;
    private final Map<NodeSet, Integer> weights = new HashMap<>();

    /**
     * @param quickOpener in as few rounds as the set allows
     * @param hurried whether someone waits for this lane's rounds
     */
    ShamirBits(
            MessageRounds rounds,
            BinaryField field,
            ZeroSharing zeros,
            PartitionedOpener summation,
            BiFunction<Opening, long[][], long[][]> quickOpener,
            boolean hurried) {
        this.rounds = rounds;
        this.field = field;
        this.zeros = zeros;
        this.summation = summation;
        this.quickOpener = quickOpener;
        this.hurried = hurried;
    }

    @Override
    public int planes() {
        return field.degree();
    }

    @Override
    public void addConstant(long[][] share, long[] words) {
        WordArrays.xorInto(share[0], words);
    }

    /** A summand is shared on the polynomial that vanishes outside its holders, so nobody else needs it. */
    @Override
    public Bits sumOf(Map<NodeSet, Consumer<long[]>> summands, int words) {
        long[][] share = field.zeros(words);
        long[] scratch = new long[words];
        summands.forEach((holders, summand) -> {
            summand.accept(scratch);
            field.addInto(share, weights.computeIfAbsent(holders, this::weightOf), scratch);
        });
        return Bits.ofPlanes(share);
    }

    @Override
    public long[] open(Opening kind, long[][] share) {
        return hurried || field.length(share) < LONG_OPENING
                ? quickOpener.apply(kind, share)[0]
                : summation.open(kind, share);
    }

    /** The 2t + 1 weighted products of shares add up to a bit, so plane 0 of each is all that counts. */
    @Override
    public Bits dual(Bits y) {
        long[][] dual = field.zeros(y.words());
        long[][] conjugate = field.conjugate(y.planes());
        for (int plane = 0; plane < dual.length; plane++) {
            field.addInto(new long[][] {dual[plane]}, field.multiply(summation.weight(), 1 << plane), conjugate);
        }
        return Bits.ofPlanes(dual);
    }

    /** Damgård and Nielsen's degree reduction. */
    @Override
    public Bits reshare(long[] part, IntFunction<Bits> random) {
        Bits r = random.apply(part.length);
        zeros.addInto(part);
        field.addInto(new long[][] {part}, summation.weight(), r.planes());
        LabelledHash announced = LabelledHash.of("products");
        addConstant(r.planes(), summation.sum(Step.PRODUCT_SHARES, Step.PRODUCTS, part, announced));
        rounds.echo("products", announced);
        return r;
    }

    private int weightOf(NodeSet holders) {
        return field.lagrange(field.pointsOf(rounds.members().without(holders)), 0, field.pointOf(rounds.self()));
    }
}
