package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** How a signing set shares bits: {@link ReplicatedBits} among three, and {@link ShamirBits} among more. */
interface BitSharing {
    int planes();

    /** In place. */
    void addConstant(long[][] share, long[] words);

    /**
     * This party's share of a sum of bits, each known to a subset of t + 1 members.
     *
     * @param summands those that this party knows, by their holders. Each fills an array.
     */
    Bits sumOf(Map<NodeSet, Consumer<long[]>> summands, int words);

    long[] open(Opening kind, long[][] share);

    /** The form of y in which {@link #addPartOfProduct} takes it. This is linear, and gives new arrays. */
    Bits dual(Bits y);

    /**
     * Shares the sum of all members' parts, which stay hidden. All that a cheater can do is to flip bits of it that it chooses.
     *
     * @param part is taken over
     * @param random gives that many words of fresh shared bits
     */
    Bits reshare(long[] part, IntFunction<Bits> random);

    /** The parts of all members add up to x ∧ y. */
    static void addPartOfProduct(long[] part, Bits x, Bits dualOfY) {
        for (int plane = 0; plane < x.planes().length; plane++) {
            WordArrays.xorAndInto(part, x.planes()[plane], dualOfY.planes()[plane]);
        }
    }
}
