package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Random integers in both domains, cut from masks. Where masks have several summands, this takes half the gates of converting random bits.
 *
 * <p>A mask r is uniform mod q. If r − m lies in one of seven whole blocks of 2^20, its low 20 bits are exactly uniform, whichever block that
 * is. So the high bits are opened, and the eighth block is thrown away. That block holds all r near 0 or q, so the number of times that q goes
 * into the sum of the summands can be estimated from their top bits.
 */
public final class MaskSampling {
    private static final int BLOCK_BITS = 20;
    private static final int WHOLE_BLOCKS = 7;

    /** m is just below this. For up to 31 summands, a wrong estimate needs a smaller r. */
    private static final int MARGIN = 1 << 19;

    /** Of each of two addends. The rest come to less than 2^18. */
    private static final int ESTIMATE_BITS = 6;

    private MaskSampling() {}

    /** As {@link Engine#randomIntegers}, for a width of up to 20. */
    public static Mask randomIntegers(SharedGates gates, int words, int width) {
        int count = words * Long.SIZE;
        while (true) {
            // Seven candidates in eight are kept.
            Mask r = gates.engine().mask(words + words / 6 + 1);
            try (WipeScope scratch = new WipeScope()) {
                scratch.add(r::wipe);
                SharedInts shifted = scratch.add(shifted(gates, r.summands()));
                int[] high = gates.open(Opening.DISCARD_FLAGS, shifted.range(width, Field.BITS));
                int[] kept = new int[count];
                int[] offsets = new int[count];
                int m = margin(r.summands().size());
                int found = 0;
                for (int i = 0; i < high.length && found < count; i++) {
                    kept[found] = i;
                    offsets[found] = m + (high[i] << width);
                    found += high[i] >> (BLOCK_BITS - width) < WHOLE_BLOCKS ? 1 : 0;
                }
                if (found == count) {
                    return new Mask(
                            scratch.add(r.value().at(kept)).minus(gates.engine().constant(offsets)),
                            List.of(SecretSampling.gather(shifted.range(0, width), kept)));
                }
            }
        }
    }

    /** m. */
    static int margin(int summands) {
        return MARGIN - ((1 << BitPacking.bitLength(summands - 1)) - 1);
    }

    /** r − m, if that is in a whole block. Otherwise some value of the eighth block. */
    static SharedInts shifted(BooleanGates gates, List<SharedInts> summands) {
        int words = summands.get(0).words();
        int quotientBits = BitPacking.bitLength(summands.size() - 1);
        List<SharedInts> two = Adder.carrySave(gates, summands);
        SharedInts k = new Adder(gates, words, ESTIMATE_BITS + quotientBits)
                .addHighBits(two, Field.BITS - ESTIMATE_BITS)
                .sum()
                .range(ESTIMATE_BITS, ESTIMATE_BITS + quotientBits);

        // Mod 2^23, −k·q is 2^13·k − k. ¬k is −k plus what m lacks of 2^19.
        Adder sum = new Adder(gates, words, Field.BITS).add(k.map(gates::not)).add(-MARGIN);
        two.forEach(sum::add);
        IntStream.range(0, quotientBits).forEach(bit -> sum.add(k.bit(bit), 1 << (ModularReduction.FOLD_BITS + bit)));
        return sum.sum();
    }
}
