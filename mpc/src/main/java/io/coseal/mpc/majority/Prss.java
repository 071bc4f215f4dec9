package io.coseal.mpc.majority;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Pseudorandom secret sharing (Cramer, Damgård and Ishai). A random value is the sum of one summand for
 * each subset of t + 1 members, who draw it from a common seed. One subset is all honest, and its summand
 * hides the sum.
 */
final class Prss implements RandomSharings {
    /** A subset that this party belongs to, and at this party's point the polynomial mod q that vanishes outside it. */
    private record Held(Prg stream, int weight) {}

    private final BitSharing sharing;
    private final List<NodeSet> subsets;
    private final Map<NodeSet, Held> held = new LinkedHashMap<>();
    private final Map<NodeSet, Consumer<long[]>> bitStreams = new LinkedHashMap<>();

    Prss(MessageRounds rounds, BitSharing sharing, Function<NodeSet, LabelledHash> seeds) {
        this.sharing = sharing;
        NodeSet members = rounds.members();
        subsets = members.subsets(members.size() / 2 + 1);
        for (NodeSet subset : subsets) {
            if (subset.contains(rounds.self())) {
                Prg stream = new Prg(seeds.apply(subset).with("summands"));
                held.put(subset, new Held(stream, Shamir.lagrange(members.without(subset), 0, rounds.self())));
                bitStreams.put(subset, stream::fill);
            }
        }
    }

    @Override
    public Shares residues(int count) {
        int[] share = new int[count];
        held.values().forEach(subset -> Residues.addInto(share, subset.weight, subset.stream.residues(count)));
        return Shares.ofPlanes(share);
    }

    @Override
    public Bits bits(int words) {
        return sharing.sumOf(bitStreams, words);
    }

    /** Each summand's holders know it, so they can share it in both domains with no message and no check. */
    @Override
    public Mask mask(int words) {
        return mask(words, r -> new int[r.count()]);
    }

    /** @param shift gives public values for the mask. The first subset adds them to its summand, which saves a circuit an addition. */
    Mask mask(int words, Function<Shares, int[]> shift) {
        Shares value = Shares.ofPlanes(new int[words * Long.SIZE]);
        Map<NodeSet, int[]> known = new HashMap<>();
        held.forEach((holders, subset) -> {
            int[] summand = subset.stream.residues(value.count());
            Residues.addInto(value.planes()[0], subset.weight, summand);
            known.put(holders, summand);
        });
        int[] added = shift.apply(value);
        Optional.ofNullable(known.get(subsets.get(0))).ifPresent(first -> Residues.addInto(first, 1, added));

        SharedInts unknown = new SharedInts(Collections.nCopies(Field.BITS, sharing.sumOf(Map.of(), words)));
        Function<NodeSet, SharedInts> summand =
                holders -> known.containsKey(holders) ? onBits(holders, known.get(holders)) : unknown;
        return new Mask(value, subsets.stream().map(summand).toList());
    }

    @Override
    public void wipe() {
        held.values().forEach(subset -> subset.stream.wipe());
    }

    private SharedInts onBits(NodeSet holders, int[] summand) {
        return new SharedInts(Arrays.stream(WordArrays.slice(summand, Field.BITS))
                .map(slice -> sharing.sumOf(
                        Map.of(holders, target -> System.arraycopy(slice, 0, target, 0, slice.length)), slice.length))
                .toList());
    }
}
