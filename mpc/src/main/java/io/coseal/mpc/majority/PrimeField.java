package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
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
    public int[] random(Generator stream, int length) {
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
