package io.coseal.mpc.engine;

import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.Matrix;
import io.coseal.core.NttVector;
import io.coseal.core.PolyVector;
import io.coseal.core.Wipeable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** One party's share of a vector mod q. As with {@link Bits}, a linear map acts on each plane alone. */
public final class Shares implements Wipeable {
    private final int[][] planes;

    private Shares(int[][] planes) {
        this.planes = planes;
    }

    /** Takes the arrays without copying them. */
    public static Shares ofPlanes(int[]... planes) {
        return new Shares(planes);
    }

    public static Shares concat(List<Shares> parts) {
        int count = parts.stream().mapToInt(Shares::count).sum();
        int[][] planes = new int[parts.get(0).planes.length][];
        Arrays.setAll(planes, plane -> new int[count]);
        int offset = 0;
        for (Shares part : parts) {
            for (int p = 0; p < planes.length; p++) {
                System.arraycopy(part.planes[p], 0, planes[p], offset, part.count());
            }
            offset += part.count();
        }
        return new Shares(planes);
    }

    /** The arrays themselves, for the engine. */
    public int[][] planes() {
        return planes;
    }

    public int count() {
        return planes[0].length;
    }

    /** Applies a public map that is linear mod q, and that returns a new array. */
    public Shares map(UnaryOperator<int[]> linear) {
        return new Shares(Arrays.stream(planes).map(linear).toArray(int[][]::new));
    }

    public Shares plus(Shares other) {
        return plus(1, other);
    }

    public Shares minus(Shares other) {
        return plus(Field.Q - 1, other);
    }

    public Shares times(int factor) {
        return map(plane -> Residues.plus(new int[plane.length], factor, plane));
    }

    /** Value by value. */
    public Shares times(int[] factors) {
        return map(plane -> {
            int[] products = new int[plane.length];
            Arrays.setAll(products, i -> Field.multiply(plane[i], factors[i]));
            return products;
        });
    }

    public Shares ntt() {
        return map(plane -> PolyVector.wrap(plane).ntt().values());
    }

    public Shares inverseNtt() {
        return map(plane -> NttVector.wrap(plane).inverse().coefficients());
    }

    /** The values at these public places. */
    public Shares at(int[] places) {
        return map(plane -> {
            int[] values = new int[places.length];
            Arrays.setAll(values, i -> plane[places[i]]);
            return values;
        });
    }

    public Shares repeated(int times) {
        return concat(Collections.nCopies(times, this));
    }

    /** The matrix times this vector. */
    public Shares multipliedBy(Matrix a) {
        return map(plane -> a.times(PolyVector.wrap(plane)).coefficients());
    }

    /** From the NTT form of a vector, every polynomial of it times c. */
    public Shares times(Challenge c) {
        return map(plane -> NttVector.wrap(plane).times(c).coefficients());
    }

    public Shares slice(int first, int count) {
        Objects.checkFromIndexSize(first, count, count());
        return map(plane -> Arrays.copyOfRange(plane, first, first + count));
    }

    /** One of that many equal parts. */
    public Shares part(int index, int parts) {
        return slice(index * (count() / parts), count() / parts);
    }

    @Override
    public void wipe() {
        for (int[] plane : planes) {
            Arrays.fill(plane, 0);
        }
    }

    private Shares plus(int factor, Shares other) {
        int[][] result = new int[planes.length][];
        Arrays.setAll(result, p -> Residues.plus(planes[p], factor, other.planes[p]));
        return new Shares(result);
    }
}
