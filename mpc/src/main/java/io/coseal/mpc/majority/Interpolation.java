package io.coseal.mpc.majority;

import io.coseal.mpc.link.NodeSet;
import java.util.Arrays;
import java.util.List;

/** Takes polynomials from their values at some points to their values at others. */
final class Interpolation<V> {
    private final VectorField<V> field;
    private final int[][] weights;

    Interpolation(VectorField<V> field, List<Integer> from, List<Integer> to) {
        this.field = field;
        weights = to.stream()
                .map(x -> from.stream()
                        .mapToInt(point -> field.lagrange(from, point, x))
                        .toArray())
                .toArray(int[][]::new);
    }

    /** From the first t + 1 members to the other t: the parity part of a Reed–Solomon code. */
    static <V> Interpolation<V> ofParity(VectorField<V> field, NodeSet members) {
        List<Integer> points = field.pointsOf(members);
        int known = members.size() / 2 + 1;
        return new Interpolation<>(field, points.subList(0, known), points.subList(known, points.size()));
    }

    /** Values past those that it takes are ignored. */
    List<V> apply(List<V> values) {
        return Arrays.stream(weights).map(row -> field.combination(row, values)).toList();
    }

    /** Adds the transposed map's image of the sources to the targets. */
    void addTransposed(List<V> targets, List<V> sources) {
        for (int i = 0; i < targets.size(); i++) {
            for (int j = 0; j < sources.size(); j++) {
                field.addInto(targets.get(i), weights[j][i], sources.get(j));
            }
        }
    }
}
