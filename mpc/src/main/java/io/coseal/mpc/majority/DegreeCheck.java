package io.coseal.mpc.majority;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.Stream;

/** Checks that one value from each member lies on a polynomial of degree t. The t + 1 honest ones then fix it. */
final class DegreeCheck<V> {
    private final VectorField<V> field;
    private final Interpolation<V> parity;
    private final Interpolation<V> atZero;
    private final int known;

    DegreeCheck(VectorField<V> field, NodeSet members) {
        this.field = field;
        known = members.size() / 2 + 1;
        parity = Interpolation.ofParity(field, members);
        atZero = new Interpolation<>(field, field.pointsOf(members.first(known)), List.of(0));
    }

    /** The values at all members' points, from those at the first t + 1. */
    List<V> extended(List<V> values) {
        return Stream.concat(values.stream(), parity.apply(values).stream()).toList();
    }

    /** Gives the first t + 1. */
    List<V> checked(Opening kind, List<V> values) {
        List<V> expected = parity.apply(values);
        for (int i = 0; i < expected.size(); i++) {
            if (!field.same(expected.get(i), values.get(known + i))) {
                throw new CheatingException(
                        "in an opening of kind " + kind + ", the values do not lie on one polynomial");
            }
        }
        return values.subList(0, known);
    }

    V secret(Opening kind, List<V> shares) {
        return atZero.apply(checked(kind, shares)).get(0);
    }
}
