package io.coseal.mpc.majority;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.MaskCheck;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.CoinToss;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Random sharings for large sets, after Damgård and Nielsen. All 2t + 1 members deal, and the generator matrix
 * of a Reed–Solomon code turns that into t + 1 sharings. Any t + 1 of its columns are invertible, so the honest
 * deals alone make the results uniform.
 */
final class RandomnessExtraction implements RandomSharings {
    /** Some 30,000 masks at a time. */
    private static final int MASK_ROWS = 16;

    /** A batch takes six rounds, whatever its length. */
    private static final int BATCH_WORDS = 1 << 14;

    private static final int PAD_WORDS = Ghash.WORDS;

    private final MessageRounds rounds;
    private final BinaryField binary;
    private final PrimeField prime = new PrimeField();
    private final InputSharing<int[]> residueInputs;
    private final InputSharing<long[][]> bitInputs;
    private final Interpolation<int[]> residueMixer;
    private final Interpolation<long[][]> bitMixer;
    private final DelegatedOpener<long[][]> opener;
    private final PreprocessingPool<Mask> masks;
    private final PreprocessingPool<Bits> bits = new PreprocessingPool<>(() -> checkedBits(BATCH_WORDS));
    private final Prg own = Prg.fresh();
    private final byte[] laneId;
    private final int results;
    private long coins;
    private int firstDealer;

    /** @param laneId public, and the same at every member */
    RandomnessExtraction(
            Engine engine,
            MessageRounds rounds,
            BinaryField binary,
            Function<NodeSet, LabelledHash> seeds,
            byte[] laneId) {
        this.rounds = rounds;
        this.binary = binary;
        this.laneId = laneId;
        results = rounds.members().size() / 2 + 1;
        residueInputs =
                new InputSharing<>(rounds, prime, pair -> seeds.apply(pair).with("dealt residues"));
        bitInputs = new InputSharing<>(rounds, binary, pair -> seeds.apply(pair).with("dealt bits"));
        residueMixer = Interpolation.ofParity(prime, rounds.members());
        bitMixer = Interpolation.ofParity(binary, rounds.members());
        opener = new DelegatedOpener<>(rounds, binary);
        masks = new PreprocessingPool<>(
                () -> MaskCheck.verified(new SharedGates(engine), this::uncheckedMask, MASK_ROWS));
    }

    @Override
    public Shares residues(int count) {
        int length = (count + results - 1) / results;
        List<int[]> dealt = residueInputs.from(rounds.members(), length, () -> own.residues(length));
        return Shares.ofPlanes(Arrays.copyOf(prime.join(mixed(residueMixer, dealt)), count));
    }

    @Override
    public Bits bits(int words) {
        return bits.take(words);
    }

    Bits checkedBits(int words) {
        Bits drawn = uncheckedBits(words + PAD_WORDS);
        Bits kept = drawn.slice(0, words);
        requireBits(kept, drawn.slice(words, PAD_WORDS));
        drawn.wipe();
        return kept;
    }

    @Override
    public Mask mask(int words) {
        return masks.take(words);
    }

    @Override
    public void wipe() {
        residueInputs.wipe();
        bitInputs.wipe();
        masks.wipe();
        bits.wipe();
        own.wipe();
    }

    /**
     * Mixing the shares as field elements would turn shared bits into shared elements. So m whole sharings count
     * as the m bits of one element, and each plane is mixed alone (Cascudo, Cramer, Xing and Yuan).
     */
    private Bits uncheckedBits(int words) {
        int m = binary.degree();
        int length = m * ((words + m * results - 1) / (m * results));
        List<long[][]> dealt = bitInputs.from(rounds.members(), length, () -> new long[][] {own.words(length)});
        long[][] planes = new long[m][];
        Arrays.setAll(planes, plane -> {
            List<long[][]> elements = dealt.stream()
                    .map(share -> WordArrays.split(share[plane], m))
                    .toList();
            return WordArrays.join(binary.join(mixed(bitMixer, elements)));
        });
        return Bits.ofPlanes(planes);
    }

    /** One of t + 1 dealers is honest, and its summand hides the sum. They take turns, to share the work. */
    private Mask uncheckedMask(int words) {
        NodeSet dealers = rounds.members().window(firstDealer, results);
        firstDealer = (firstDealer + results) % rounds.members().size();
        int[] summand = own.residues(words * Long.SIZE);
        Shares value = residueInputs.from(dealers, summand.length, () -> summand).stream()
                .map(Shares::ofPlanes)
                .reduce(Shares::plus)
                .orElseThrow();
        List<Bits> summands = bitInputs
                .from(dealers, Field.BITS * words, () ->
                        new long[][] {WordArrays.join(WordArrays.slice(summand, Field.BITS))})
                .stream()
                .map(Bits::ofPlanes)
                .toList();
        Arrays.fill(summand, 0);
        requireBits(Bits.concat(summands), uncheckedBits(PAD_WORDS).slice(0, PAD_WORDS));
        Stream<SharedInts> asInts = summands.stream().map(bits -> new SharedInts(bits.split(Field.BITS)));
        return new Mask(value, asInts.toList());
    }

    private <V> List<V> mixed(Interpolation<V> mixer, List<V> dealt) {
        List<V> first = dealt.subList(0, results);
        mixer.addTransposed(first, dealt.subList(results, dealt.size()));
        return first;
    }

    /** A dealer could share field elements that are not bits. A random combination of them would then not be one. */
    void requireBits(Bits shared, Bits pad) {
        byte[] coin = CoinToss.run(
                rounds, LabelledHash.of("dealt bits").with(laneId).with(coins++).digest());
        long[][] opened = opener.open(
                Opening.CHECK, Ghash.compress(coin, List.of(shared)).add(pad).planes());
        if (Arrays.stream(opened).skip(1).flatMapToLong(Arrays::stream).anyMatch(word -> word != 0)) {
            throw new CheatingException("a dealer shared something other than bits");
        }
    }
}
