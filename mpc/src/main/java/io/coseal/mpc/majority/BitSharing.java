package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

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

    /** Arrays of triples, in which all that a cheater can do is to flip bits of c that it chooses, without knowing a or b. */
    List<Triples> uncheckedTriples(RandomSharings random, int arrays, int words);
}
