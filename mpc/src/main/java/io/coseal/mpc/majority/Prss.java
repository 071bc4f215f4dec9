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
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Pseudorandom secret sharing (Cramer, Damgård and Ishai). A random value is the sum of one summand for
 * each subset of t + 1 members. The summand is shared on the polynomial that vanishes outside its
 * subset, so nobody else needs it. One subset is all honest, and its summand hides the sum.
 */
final class Prss implements Randomness {
    /** A subset that this party belongs to, and its polynomial at this party's point in each field. */
    private record Held(Generator stream, int residueWeight, int bitWeight) {}

    private final BinaryField field;
    private final List<Members> subsets;
    private final Map<Members, Held> held = new LinkedHashMap<>();

    Prss(Conversation conversation, BinaryField field, Function<Members, Binding> seeds) {
        this.field = field;
        Members members = conversation.members();
        int self = conversation.self();

        subsets = members.subsets(members.size() / 2 + 1);
        for (Members subset : subsets) {
            if (subset.contains(self)) {
                List<Integer> outside = members.ids().stream()
                        .filter(id -> !subset.contains(id))
                        .toList();
                held.put(
                        subset,
                        new Held(
                                new Generator(seeds.apply(subset).with("summands")),
                                Shamir.lagrange(outside, 0, self),
                                field.lagrange(field.pointsOf(outside), 0, field.pointOf(self))));
            }
        }
    }

    @Override
    public Shares residues(int count) {
        int[] share = new int[count];
        for (Held subset : held.values()) {
            Residues.addInto(share, subset.residueWeight, subset.stream.residues(count));
        }
        return Shares.ofPlanes(share);
    }

    @Override
    public Bits bits(int words) {
        long[][] share = new long[field.degree()][words];
        long[] summand = new long[words];
        for (Held subset : held.values()) {
            subset.stream.fill(summand);
            field.addInto(share, subset.bitWeight, summand);
        }
        return Bits.ofPlanes(share);
    }

    /** Each summand's holders know it, so they can share it in both domains with no message and no check. */
    @Override
    public Mask mask(int words) {
        int[] value = new int[words * Long.SIZE];
        Bits zeros = Bits.ofPlanes(new long[field.degree()][words]);
        List<Word> summands = new ArrayList<>();
        for (Members holders : subsets) {
            Held subset = held.get(holders);
            if (subset == null) {
                summands.add(new Word(Collections.nCopies(Field.BITS, zeros)));
                continue;
            }
            int[] summand = subset.stream.residues(value.length);
            Residues.addInto(value, subset.residueWeight, summand);
            List<Bits> bits = new ArrayList<>();
            for (long[] slice : Lanes.slice(summand, Field.BITS)) {
                Bits share = zeros.zeros();
                field.addInto(share.planes(), subset.bitWeight, slice);
                bits.add(share);
            }
            summands.add(new Word(bits));
        }
        return new Mask(Shares.ofPlanes(value), summands);
    }

    @Override
    public void wipe() {
        held.values().forEach(subset -> subset.stream.wipe());
    }
}
