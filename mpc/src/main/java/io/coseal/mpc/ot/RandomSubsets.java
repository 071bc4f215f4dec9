package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Prg;
import java.util.Arrays;
import java.util.stream.IntStream;

/** 64 public random subsets of some words of bits. The last word is pads, and each subset has one of them. */
final class RandomSubsets {
    static final int COUNT = Long.SIZE;

    private static final int BYTE_VALUES = 1 << Byte.SIZE;

    private final long[][] members;

    /** Word w of array j says which subsets hold bit j of word w. */
    private final long[][] memberships;

    RandomSubsets(Prg coin, int words) {
        members = new long[COUNT][];
        for (int subset = 0; subset < COUNT; subset++) {
            members[subset] = coin.words(words);
            members[subset][words - 1] = 1L << subset;
        }
        memberships = Arrays.stream(members).map(long[]::clone).toArray(long[][]::new);
        BitMatrix.transpose(memberships, 0);
    }

    /** One word, with a bit for each subset. */
    long[] parities(long[] bits) {
        long parities = 0;
        for (int subset = 0; subset < COUNT; subset++) {
            long[] chosen = members[subset];
            long sum = 0;
            for (int word = 0; word < chosen.length; word++) {
                sum ^= bits[word] & chosen[word];
            }
            parities |= (Long.bitCount(sum) & 1L) << subset;
        }
        return new long[] {parities};
    }

    /** Each subset's sum mod q. Values are first added up by each byte of their memberships, which takes an eighth of the additions. */
    int[] sums(int[] values) {
        long[] byByte = new long[Long.BYTES * BYTE_VALUES];
        for (int i = 0; i < values.length; i++) {
            long membership = memberships[i % Long.SIZE][i / Long.SIZE];
            for (int part = 0; part < Long.BYTES; part++) {
                byByte[part * BYTE_VALUES + (int) ((membership >>> (part * Byte.SIZE)) & 0xff)] += values[i];
            }
        }
        return IntStream.range(0, COUNT)
                .map(subset -> Field.reduce(IntStream.range(0, BYTE_VALUES)
                        .filter(pattern -> ((pattern >> (subset % Byte.SIZE)) & 1) == 1)
                        .mapToLong(pattern -> byByte[subset / Byte.SIZE * BYTE_VALUES + pattern])
                        .sum()))
                .toArray();
    }
}
