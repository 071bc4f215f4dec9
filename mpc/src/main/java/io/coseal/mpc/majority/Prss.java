package io.coseal.mpc.majority;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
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
final class Prss implements Randomness {
    /** A subset that this party belongs to, and at this party's point the polynomial mod q that vanishes outside it. */
    private record Held(Generator stream, int weight) {}

    private final BitSharing sharing;
    private final List<Members> subsets;
    private final Map<Members, Held> held = new LinkedHashMap<>();
    private final Map<Members, Consumer<long[]>> bitStreams = new LinkedHashMap<>();

    Prss(Conversation conversation, BitSharing sharing, Function<Members, Binding> seeds) {
        this.sharing = sharing;
        Members members = conversation.members();
        subsets = members.subsets(members.size() / 2 + 1);
        for (Members subset : subsets) {
            if (subset.contains(conversation.self())) {
                Generator stream = new Generator(seeds.apply(subset).with("summands"));
                held.put(subset, new Held(stream, Shamir.lagrange(members.without(subset), 0, conversation.self())));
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
        Map<Members, int[]> known = new HashMap<>();
        held.forEach((holders, subset) -> {
            int[] summand = subset.stream.residues(value.count());
            Residues.addInto(value.planes()[0], subset.weight, summand);
            known.put(holders, summand);
        });
        int[] added = shift.apply(value);
        Optional.ofNullable(known.get(subsets.get(0))).ifPresent(first -> Residues.addInto(first, 1, added));

        Word unknown = new Word(Collections.nCopies(Field.BITS, sharing.sumOf(Map.of(), words)));
        return new Mask(
                value,
                subsets.stream()
                        .map(holders -> Optional.ofNullable(known.get(holders))
                                .map(summand -> onBits(holders, summand))
                                .orElse(unknown))
                        .toList());
    }

    @Override
    public void wipe() {
        held.values().forEach(subset -> subset.stream.wipe());
    }

    private Word onBits(Members holders, int[] summand) {
        return new Word(Arrays.stream(Lanes.slice(summand, Field.BITS))
                .map(slice -> sharing.sumOf(
                        Map.of(holders, target -> System.arraycopy(slice, 0, target, 0, slice.length)), slice.length))
                .toList());
    }
}
