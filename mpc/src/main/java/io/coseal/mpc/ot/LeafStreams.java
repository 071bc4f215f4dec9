package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The streams g[0] to g[15] of one digit's seeds, on one lane. They are never rewound. */
final class LeafStreams implements Wipeable {
    /** Of values at a time, in arrays that stay in the first-level cache. */
    private static final int STRETCH = 1024;

    private static final int CANDIDATE = (1 << Field.BITS) - 1;

    private final List<Prg> streams;

    /** @param buffered lends the streams its buffer */
    LeafStreams(List<byte[]> seeds, String lane, Prg buffered) {
        streams = seeds.stream()
                .map(seed -> buffered.sibling(
                        LabelledHash.of("leaf stream").with(seed).with(lane)))
                .toList();
    }

    /**
     * Sets the sum to the XOR of all g[l], and XORs into plane p those where l has bit p set.
     *
     * @param scratch an array as long as the sum for each plane
     */
    void sums(long[] sum, long[][] planes, long[][] scratch) {
        subtree(SeedTree.LEVELS, 0, sum, planes, scratch);
    }

    /**
     * Sums of candidates of 23 bits, not reduced.
     *
     * @param plain Σ g[l]
     * @param weighted Σ l·g[l]
     * @param tooLarge negative where some g[l] is not below q
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Sums(int[] plain, int[] weighted, int[] tooLarge) implements Wipeable {
        Sums(int count) {
            this(new int[count], new int[count], new int[count]);
        }

        @Override
        public void wipe() {
            Stream.of(plain, weighted, tooLarge).forEach(values -> Arrays.fill(values, 0));
        }
    }

    /** Overwrites the sums. The work is the same whatever the streams hold. */
    void sums(Sums all) {
        int count = all.plain.length;
        Sums part = new Sums(Math.min(count, STRETCH));
        int[] next = new int[part.plain.length];
        for (int from = 0; from < count; from += next.length) {
            for (int leaf = SeedTree.LEAVES - 1; leaf >= 0; leaf--) {
                streams.get(leaf).fill(next);
                noteTooLarge(part.tooLarge, next);
                accumulate(part.weighted, part.plain, next);
            }
            int length = Math.min(next.length, count - from);
            System.arraycopy(part.plain, 0, all.plain, from, length);
            System.arraycopy(part.weighted, 0, all.weighted, from, length);
            System.arraycopy(part.tooLarge, 0, all.tooLarge, from, length);
            part.wipe();
        }
    }

    @Override
    public void wipe() {
        streams.forEach(Prg::wipe);
    }

    private void subtree(int height, int firstLeaf, long[] sum, long[][] planes, long[][] scratch) {
        if (height == 0) {
            streams.get(firstLeaf).fill(sum);
            return;
        }
        int bit = height - 1;
        subtree(bit, firstLeaf, sum, planes, scratch);
        subtree(bit, firstLeaf | 1 << bit, scratch[bit], planes, scratch);
        xorIntoBoth(sum, planes[bit], scratch[bit]);
    }

    private static void xorIntoBoth(long[] first, long[] second, long[] x) {
        for (int i = 0; i < x.length; i++) {
            long word = x[i];
            first[i] ^= word;
            second[i] ^= word;
        }
    }

    private static void noteTooLarge(int[] tooLarge, int[] next) {
        for (int i = 0; i < next.length; i++) {
            tooLarge[i] |= Field.Q - 1 - (next[i] & CANDIDATE);
        }
    }

    private static void accumulate(int[] weighted, int[] sum, int[] next) {
        for (int i = 0; i < next.length; i++) {
            int before = sum[i];
            weighted[i] += before;
            sum[i] = before + (next[i] & CANDIDATE);
        }
    }
}
