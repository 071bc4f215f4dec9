package io.coseal.mpc.threshold;

import io.coseal.core.Field;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import java.util.Arrays;
import java.util.List;

/**
 * The MAC keys of a group, or one party's share of them. Plane 0 of a share is the value, and plane j is
 * its product with key j.
 */
@SuppressWarnings("ArrayRecordComponent")
public record MacKeys(long bits, int[] residues) implements Wipeable {
    /** A cheater must guess every one of these bits. */
    public static final int BIT_KEYS = Long.SIZE;

    /** And every one of these values mod q: 2^-69. */
    public static final int RESIDUE_KEYS = 3;

    public static MacKeys of(byte[] seed) {
        Prg stream = new Prg(LabelledHash.of("MAC keys").with(seed));
        return new MacKeys(stream.words(1)[0], stream.residues(RESIDUE_KEYS));
    }

    public static MacKeys sum(List<byte[]> seeds) {
        return seeds.stream().map(MacKeys::of).reduce(MacKeys::plus).orElseThrow();
    }

    private MacKeys plus(MacKeys other) {
        return new MacKeys(bits ^ other.bits, Residues.plus(residues, 1, other.residues));
    }

    /** All ones or all zeros, for plane 1 and up. */
    long bitKey(int plane) {
        return -(bits >>> (plane - 1) & 1);
    }

    /** @param withValue whether plane 0 gets the words, which is so at just one party */
    public long[][] authenticate(long[] words, boolean withValue) {
        long[][] planes = new long[1 + BIT_KEYS][];
        Arrays.setAll(planes, plane -> WordArrays.masked(words, plane > 0 ? bitKey(plane) : withValue ? -1L : 0));
        return planes;
    }

    public int[][] authenticate(int[] values, boolean withValue) {
        int[][] planes = new int[1 + RESIDUE_KEYS][values.length];
        planes[0] = withValue ? values.clone() : planes[0];
        for (int key = 0; key < RESIDUE_KEYS; key++) {
            for (int i = 0; i < values.length; i++) {
                planes[1 + key][i] = Field.multiply(residues[key], values[i]);
            }
        }
        return planes;
    }

    @Override
    public void wipe() {
        Arrays.fill(residues, 0);
    }
}
