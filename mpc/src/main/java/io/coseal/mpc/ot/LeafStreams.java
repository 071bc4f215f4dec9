package io.coseal.mpc.ot;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import java.util.Arrays;
import java.util.List;

/** The streams g[0] to g[15] of one digit's seeds, on one lane. They are never rewound. */
final class LeafStreams implements Wipeable {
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

    /** Sets the sum to Σ g[l] and the weighted sum to Σ l·g[l], for g[l] uniform mod q. Neither is reduced: they stay below 16·q and 120·q. */
    void sums(int[] sum, int[] weighted) {
        // A stretch at a time, in arrays that stay in the first-level cache.
        int length = Math.min(sum.length, Prg.MOST_FILLED);
        int[] partOfSum = new int[length];
        int[] partOfWeighted = new int[length];
        int[] next = new int[length];
        int[] scratch = new int[length];
        for (int from = 0; from < sum.length; from += length) {
            Arrays.fill(partOfWeighted, 0);
            streams.get(SeedTree.LEAVES - 1).fill(partOfSum, scratch);
            for (int leaf = SeedTree.LEAVES - 2; leaf >= 0; leaf--) {
                streams.get(leaf).fill(next, scratch);
                accumulate(partOfWeighted, partOfSum, next);
            }
            System.arraycopy(partOfSum, 0, sum, from, Math.min(length, sum.length - from));
            System.arraycopy(partOfWeighted, 0, weighted, from, Math.min(length, sum.length - from));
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

    private static void accumulate(int[] weighted, int[] sum, int[] next) {
        for (int i = 0; i < next.length; i++) {
            int before = sum[i];
            weighted[i] += before;
            sum[i] = before + next[i];
        }
    }
}
