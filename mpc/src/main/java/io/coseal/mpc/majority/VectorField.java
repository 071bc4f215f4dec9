package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Prg;
import java.util.ArrayList;
import java.util.List;

/** A field in which the members of a signing set have points, and whole vectors V over it. */
interface VectorField<V> {
    int pointOf(int member);

    /** The value at x of the lowest-degree polynomial that is 1 at the point, and 0 at the other points. */
    int lagrange(List<Integer> points, int point, int x);

    V zeros(int length);

    V random(Prg stream, int length);

    int length(V vector);

    /** Adds factor·x to the target, for a public factor. */
    void addInto(V target, int factor, V x);

    /** The sum of each weight times its vector. Vectors past the weights are ignored. */
    default V combination(int[] weights, List<V> vectors) {
        V sum = zeros(length(vectors.get(0)));
        for (int i = 0; i < weights.length; i++) {
            addInto(sum, weights[i], vectors.get(i));
        }
        return sum;
    }

    /** Zeros follow where the vector ends. */
    V stretch(V vector, int from, int length);

    V join(List<V> parts);

    byte[] encode(V vector);

    V decode(byte[] bytes);

    int encodedLength(int length);

    boolean same(V x, V y);

    default List<Integer> pointsOf(Iterable<Integer> members) {
        List<Integer> points = new ArrayList<>();
        members.forEach(member -> points.add(pointOf(member)));
        return points;
    }
}
