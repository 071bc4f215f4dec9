package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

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

    /** A part then has three of the nine products of summands. */
    @Override
    public Bits dual(Bits y) {
        long[][] summands = y.planes();
        return Bits.ofPlanes(WordArrays.xor(summands[0], summands[1]), summands[0].clone());
    }

    @Override
    public Bits reshare(long[] part, IntFunction<Bits> random) {
        zeros.addInto(part);
        rounds.send(next, Step.PRODUCT_SHARES, Packing.bytes(part));
        return Bits.ofPlanes(
                part, Packing.words(rounds.receive(previous, Step.PRODUCT_SHARES, part.length * Long.BYTES)));
    }
}
