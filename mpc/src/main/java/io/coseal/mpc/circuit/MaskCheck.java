package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Rotation;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Verifies that masks are the same in both domains, and reduces them.
 *
 * <p>The masks stand in rows of a prime length. After all errors are fixed, a coin rotates each row, and the
 * sum of each column is opened in both domains, under a row that is sacrificed. A row whose errors are not
 * all alike differs from each of its own rotations, so at most one of them fits: a cheat passes six such
 * checks with 2039^-6 < 2^-65. Opening one word of each row rules out errors that are all alike.
 */
public final class MaskCheck {
    private static final int PRIME = 2039;
    private static final int REPETITIONS = 6;
    private static final Rotation ROW = new Rotation(PRIME);

    /** What is left of a row: its first word is opened, and its last is only partly checked. */
    static final int KEPT_WORDS = ROW.words() - 2;

    private MaskCheck() {}

    /** @param unchecked gives that many words of masks, whose summands may be any integers of 23 bits */
    public static Mask verified(SharedGates gates, IntFunction<Mask> unchecked, int rows) {
        int words = ROW.words();
        Mask drawn = unchecked.apply((rows + REPETITIONS) * words);
        Mask all = new Mask(drawn.value(), List.of(reduced(gates, drawn.summands())));
        Prg coin = new Prg(LabelledHash.of("mask check").with(gates.engine().coin()));

        Mask pads = all.slice(rows * words, REPETITIONS * words);
        Shares values = pads.value();
        List<SharedInts> addends = new ArrayList<>(pads.summands());
        for (int row = 0; row < rows; row++) {
            Mask own = all.slice(row * words, words);
            Mask turned = join(REPETITIONS, repetition -> rotated(own, coin.below(PRIME)));
            values = values.plus(turned.value());
            addends.addAll(turned.summands());
        }
        requireSame(gates, new Mask(values, List.of(reduced(gates, addends))));
        requireSame(gates, join(rows, row -> all.slice(row * words, 1)));

        Mask kept = join(rows, row -> all.slice(row * words + 1, KEPT_WORDS));
        List.of(drawn, all, pads).forEach(Mask::wipe);
        return kept;
    }

    /** Even a lone summand may be q or more. */
    private static SharedInts reduced(SharedGates gates, List<SharedInts> summands) {
        SharedInts first = summands.get(0);
        return ModularReduction.sumModQ(
                gates, summands.size() > 1 ? summands : List.of(first, first.map(Bits::zeros)), Field.BITS);
    }

    private static Mask rotated(Mask row, int distance) {
        Shares value = row.value().map(plane -> {
            int[] result = new int[plane.length];
            System.arraycopy(plane, distance, result, 0, PRIME - distance);
            System.arraycopy(plane, 0, result, PRIME - distance, distance);
            return result;
        });
        return new Mask(
                value, List.of(row.summands().get(0).map(bits -> bits.map(plane -> ROW.rotate(plane, distance)))));
    }

    private static Mask join(int count, IntFunction<Mask> part) {
        return part.apply(0).followedBy(IntStream.range(1, count).mapToObj(part).toList());
    }

    private static void requireSame(SharedGates gates, Mask mask) {
        if (!Arrays.equals(
                gates.engine().open(Opening.SACRIFICE, mask.value()),
                gates.open(Opening.SACRIFICE, mask.summands().get(0)))) {
            throw new CheatingException("a mask differs between the two domains");
        }
    }
}
