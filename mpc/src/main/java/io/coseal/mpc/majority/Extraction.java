package io.coseal.mpc.majority;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.MaskCheck;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.CoinToss;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Stock;
import io.coseal.mpc.engine.Tagger;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Random sharings for large sets, after Damgård and Nielsen. All 2t + 1 members deal, and the generator matrix
 * of a Reed–Solomon code turns that into t + 1 sharings. Any t + 1 of its columns are invertible, so the honest
 * deals alone make the results uniform.
 */
final class Extraction implements Randomness {
    /** Some 30,000 masks at a time. */
    private static final int MASK_ROWS = 16;

    private static final int PAD_WORDS = Tagger.BYTES / Long.BYTES;

    private final Conversation conversation;
    private final BinaryField binary;
    private final PrimeField prime = new PrimeField();
    private final Inputs<int[]> residueInputs;
    private final Inputs<long[][]> bitInputs;
    private final Interpolation<int[]> residueMixer;
    private final Interpolation<long[][]> bitMixer;
    private final Kings<long[][]> kings;
    private final Stock<Mask> masks;
    private final Generator own = Generator.fresh();
    private final byte[] laneId;
    private final int results;
    private long coins;
    private int firstDealer;

    /** @param laneId public, and the same at every member */
    Extraction(
            Engine engine,
            Conversation conversation,
            BinaryField binary,
            Function<Members, Binding> seeds,
            byte[] laneId) {
        this.conversation = conversation;
        this.binary = binary;
        this.laneId = laneId;
        results = conversation.members().size() / 2 + 1;
        residueInputs =
                new Inputs<>(conversation, prime, pair -> seeds.apply(pair).with("dealt residues"));
        bitInputs = new Inputs<>(conversation, binary, pair -> seeds.apply(pair).with("dealt bits"));
        residueMixer = Interpolation.ofParity(prime, conversation.members());
        bitMixer = Interpolation.ofParity(binary, conversation.members());
        kings = new Kings<>(conversation, binary);
        masks = new Stock<>(() -> MaskCheck.verified(new Gates(engine), this::uncheckedMask, MASK_ROWS));
    }

    @Override
    public Shares residues(int count) {
        int length = (count + results - 1) / results;
        List<int[]> dealt = residueInputs.from(conversation.members(), length, () -> own.residues(length));
        return Shares.ofPlanes(Arrays.copyOf(prime.join(mixed(residueMixer, dealt)), count));
    }

    @Override
    public Bits bits(int words) {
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
        own.wipe();
    }

    /**
     * Mixing the shares as field elements would turn shared bits into shared elements. So m whole sharings count
     * as the m bits of one element, and each plane is mixed alone (Cascudo, Cramer, Xing and Yuan).
     */
    private Bits uncheckedBits(int words) {
        int m = binary.degree();
        int length = m * ((words + m * results - 1) / (m * results));
        List<long[][]> dealt = bitInputs.from(conversation.members(), length, () -> new long[][] {own.words(length)});
        long[][] planes = new long[m][];
        Arrays.setAll(planes, plane -> {
            List<long[][]> elements =
                    dealt.stream().map(share -> Lanes.split(share[plane], m)).toList();
            return Lanes.join(binary.join(mixed(bitMixer, elements)));
        });
        return Bits.ofPlanes(planes);
    }

    /** One of t + 1 dealers is honest, and its summand hides the sum. They take turns, to share the work. */
    private Mask uncheckedMask(int words) {
        Members dealers = conversation.members().window(firstDealer, results);
        firstDealer = (firstDealer + results) % conversation.members().size();
        int[] summand = own.residues(words * Long.SIZE);
        Shares value = residueInputs.from(dealers, summand.length, () -> summand).stream()
                .map(Shares::ofPlanes)
                .reduce(Shares::plus)
                .orElseThrow();
        List<Bits> summands = bitInputs
                .from(dealers, Field.BITS * words, () -> new long[][] {Lanes.join(Lanes.slice(summand, Field.BITS))})
                .stream()
                .map(Bits::ofPlanes)
                .toList();
        Arrays.fill(summand, 0);
        requireBits(Bits.concat(summands), uncheckedBits(PAD_WORDS).slice(0, PAD_WORDS));
        return new Mask(
                value,
                summands.stream().map(bits -> new Word(bits.split(Field.BITS))).toList());
    }

    private <V> List<V> mixed(Interpolation<V> mixer, List<V> dealt) {
        List<V> first = dealt.subList(0, results);
        mixer.addTransposed(first, dealt.subList(results, dealt.size()));
        return first;
    }

    /** A dealer could share field elements that are not bits. A random combination of them would then not be one. */
    void requireBits(Bits shared, Bits pad) {
        byte[] coin = CoinToss.run(
                conversation,
                Binding.of("dealt bits").with(laneId).with(coins++).digest());
        long[][] opened = kings.open(
                Opening.CHECK, Tagger.compress(coin, List.of(shared)).add(pad).planes());
        if (Arrays.stream(opened).skip(1).flatMapToLong(Arrays::stream).anyMatch(word -> word != 0)) {
            throw new CheatingException("a dealer shared something other than bits");
        }
    }
}
