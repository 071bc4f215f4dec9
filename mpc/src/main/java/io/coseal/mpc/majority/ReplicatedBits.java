package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Bits among three parties, as three summands of which each pair knows one (Araki, Furukawa, Lindell, Nof and Ohara).
 * It is Shamir's sharing over GF(4) in another basis, in which nothing needs interpolating. Plane 0 is the summand
 * that a party has in common with the next in the ring, and plane 1 the one with the previous.
 */
final class ReplicatedBits implements BitSharing {
    private final MessageRounds rounds;
    private final RingTopology ring;
    private final ZeroSharing zeros;
    private final int next;
    private final int previous;
    private final int place;

    ReplicatedBits(MessageRounds rounds, RingTopology ring, ZeroSharing zeros) {
        this.rounds = rounds;
        this.ring = ring;
        this.zeros = zeros;
        next = ring.sources().get(0);
        previous = ring.witnesses().get(0);
        place = rounds.members().indexOf(rounds.self());
    }

    @Override
    public int planes() {
        return 2;
    }

    /** It goes into the first two members' summand. */
    @Override
    public void addConstant(long[][] share, long[] words) {
        if (place < share.length) {
            WordArrays.xorInto(share[place], words);
        }
    }

    @Override
    public Bits sumOf(Map<NodeSet, Consumer<long[]>> summands, int words) {
        long[][] share = {new long[words], new long[words]};
        summands.forEach((holders, summand) -> summand.accept(share[holders.contains(next) ? 0 : 1]));
        return Bits.ofPlanes(share);
    }

    /** The third summand comes from one of its holders, and a tag of it from the other. */
    @Override
    public long[] open(Opening kind, long[][] share) {
        byte[] third = ring.exchange(kind, Packing.bytes(share[0]), tagger -> tagger.next(share[1]))
                .get(0);
        ring.check(kind, 0, tagger -> tagger.next(third));
        long[] secret = Packing.words(third);
        WordArrays.xorInto(secret, share[0], share[1]);
        return secret;
    }

    @Override
    public List<Triples> uncheckedTriples(RandomSharings random, int arrays, int words) {
        List<Triples> triples = new ArrayList<>();
        for (int i = 0; i < arrays; i++) {
            Bits a = random.bits(words);
            Bits b = random.bits(words);
            long[] own = zeros.words(words);
            addOwnProducts(own, a.planes()[0], a.planes()[1], b.planes()[0], b.planes()[1]);
            rounds.send(next, Step.PRODUCT_SHARES, Packing.bytes(own));
            byte[] received = rounds.receive(previous, Step.PRODUCT_SHARES, words * Long.BYTES);
            triples.add(new Triples(a, b, Bits.ofPlanes(own, Packing.words(received))));
        }
        return triples;
    }

    /** Three of the nine products of summands. */
    private static void addOwnProducts(long[] sum, long[] a0, long[] a1, long[] b0, long[] b1) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] ^= (a0[i] & (b0[i] ^ b1[i])) ^ (a1[i] & b0[i]);
        }
    }
}
