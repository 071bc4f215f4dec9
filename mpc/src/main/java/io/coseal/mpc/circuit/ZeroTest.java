package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tests several long vectors of shared bits for being all zero, in three rounds and with no AND gate
 * online. Each vector is folded into 64 random parities, which misses a set bit with probability 2^-64.
 * Each round then shrinks them fourfold, by opening four bits under a mask whose table is prepared.
 */
final class ZeroTest {
    /** Over 700 uniform bits. */
    private static final int COIN_VALUES = 32;

    private static final int FAN_IN = 4;
    private static final int LEVELS = 3;

    private final List<SharedInts> masks;
    private final List<OneHotDigits> tables;

    private ZeroTest(List<SharedInts> masks, List<OneHotDigits> tables) {
        this.masks = masks;
        this.tables = tables;
    }

    static ZeroTest prepare(SharedGates gates, int vectors) {
        List<SharedInts> masks = Stream.generate(() -> gates.random(vectors, FAN_IN))
                .limit(LEVELS)
                .toList();
        return new ZeroTest(masks, OneHotDigits.of(gates, masks));
    }

    /**
     * @param bits the vectors, end to end
     * @param coin public randomness that is independent of the bits
     * @return one word for each vector: 1 if it is all zero, and otherwise 0
     */
    Bits allZero(SharedGates gates, Bits bits, Prg coin) {
        int vectors = masks.get(0).words();
        long[] selections = coin.words(Long.SIZE * bits.words() / vectors);
        Bits nonZero = bits.map(plane -> parities(plane, vectors, selections));
        for (int level = 0, lanes = Long.SIZE / FAN_IN; level < LEVELS; level++, lanes /= FAN_IN) {
            List<Bits> digit = new ArrayList<>();
            for (int i = 0; i < FAN_IN; i++) {
                digit.add(BitRearrangement.shiftDown(nonZero, i * lanes));
            }
            long[][] masked = gates.openSlices(Opening.MASKED, new SharedInts(digit).xor(masks.get(level)));
            nonZero = gates.not(tables.get(level).equalTo(masked));
        }
        // The other lanes hold partial results, which must not be opened.
        return gates.not(nonZero).and(WordArrays.filled(vectors, 1));
    }

    /** Values under fresh masks are uniform whatever they hide, and nobody knew them before. */
    static Prg coinFrom(int[] masked) {
        return new Prg(LabelledHash.of("zero test").with(Packing.bytes(Arrays.copyOf(masked, COIN_VALUES))));
    }

    ZeroTest part(int index, int parts) {
        return new ZeroTest(
                masks.stream().map(mask -> mask.part(index, parts)).toList(),
                tables.stream().map(table -> table.part(index, parts)).toList());
    }

    static ZeroTest concat(List<ZeroTest> parts) {
        return new ZeroTest(
                IntStream.range(0, LEVELS)
                        .mapToObj(level -> SharedInts.concat(parts.stream()
                                .map(part -> part.masks.get(level))
                                .toList()))
                        .toList(),
                OneHotDigits.concat(parts.stream().map(part -> part.tables).toList()));
    }

    void wipe() {
        masks.forEach(SharedInts::wipe);
        tables.forEach(table -> table.entries().wipe());
    }

    private static long[] parities(long[] plane, int vectors, long[] selections) {
        int words = plane.length / vectors;
        long[] parities = new long[vectors];
        for (int v = 0; v < vectors; v++) {
            for (int lane = 0; lane < Long.SIZE; lane++) {
                long sum = 0;
                for (int i = 0; i < words; i++) {
                    sum ^= plane[v * words + i] & selections[lane * words + i];
                }
                parities[v] |= (Long.bitCount(sum) & 1L) << lane;
            }
        }
        return parities;
    }
}
