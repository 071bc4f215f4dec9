package io.coseal.mpc.majority;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import java.util.Arrays;
import java.util.List;

/** Vectors mod q. A member's point is its id, as in stored shares. */
final class PrimeField implements VectorField<int[]> {
    @Override
    public int pointOf(int member) {
        return member;
    }

    @Override
    public int lagrange(List<Integer> points, int point, int x) {
        return Shamir.lagrange(points, point, x);
    }

    @Override
    public int[] zeros(int length) {
        return new int[length];
    }

    @Override
    public int[] random(Prg stream, int length) {
        return stream.residues(length);
    }

    @Override
    public int length(int[] vector) {
        return vector.length;
    }

    @Override
    public void addInto(int[] target, int factor, int[] x) {
        Residues.addInto(target, factor, x);
    }

    /** Up to 2^17 products of 46 bits fit a long, so one reduction is enough. */
    @Override
    public int[] combination(int[] weights, List<int[]> vectors) {
        long[] sums = new long[vectors.get(0).length];
        for (int v = 0; v < weights.length; v++) {
            long weight = weights[v];
            int[] vector = vectors.get(v);
            for (int i = 0; i < sums.length; i++) {
                sums[i] += weight * vector[i];
            }
        }
        int[] result = new int[sums.length];
        for (int i = 0; i < sums.length; i++) {
            result[i] = Field.reduce(sums[i]);
        }
        return result;
    }

    @Override
    public int[] stretch(int[] vector, int from, int length) {
        int start = Math.min(from, vector.length);
        return Arrays.copyOfRange(vector, start, start + length);
    }

    @Override
    public int[] join(List<int[]> parts) {
        return Shares.concat(parts.stream().map(Shares::ofPlanes).toList()).planes()[0];
    }

    @Override
    public byte[] encode(int[] vector) {
        return Packing.bytes(vector);
    }

    @Override
    public int[] decode(byte[] bytes) {
        return Packing.residues(bytes);
    }

    @Override
    public int encodedLength(int length) {
        return length * Packing.RESIDUE_BYTES;
    }

    @Override
    public boolean same(int[] x, int[] y) {
        return Arrays.equals(x, y);
    }
}
