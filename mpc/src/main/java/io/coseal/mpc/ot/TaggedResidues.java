package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** As {@link TaggedBits}, for values mod q. Tags and keys have a plane for each β, or for each digit of those. */
@SuppressWarnings("ArrayRecordComponent")
record TaggedResidues(int[] values, List<Shares> tags, List<Shares> keys) implements Wipeable {
    TaggedResidues map(UnaryOperator<int[]> linear) {
        return new TaggedResidues(
                linear.apply(values),
                tags.stream().map(planes -> planes.map(linear)).toList(),
                keys.stream().map(planes -> planes.map(linear)).toList());
    }

    TaggedResidues slice(int first, int count) {
        return map(plane -> Arrays.copyOfRange(plane, first, first + count));
    }

    TaggedResidues minus(TaggedResidues other) {
        return new TaggedResidues(
                Residues.plus(values, Field.Q - 1, other.values), minus(tags, other.tags), minus(keys, other.keys));
    }

    /** The sum of some equal parts from the start, each times its weight. */
    TaggedResidues weightedSum(int count, IntUnaryOperator weightOfPart, int parts) {
        return map(plane -> {
            int[] sum = new int[count];
            int[] next = new int[count];
            for (int part = 0; part < parts; part++) {
                System.arraycopy(plane, part * count, next, 0, count);
                Residues.addInto(sum, weightOfPart.applyAsInt(part), next);
            }
            Arrays.fill(next, 0);
            return sum;
        });
    }

    /** The integers that have this many bits, which are the first values here, slice by slice. */
    TaggedResidues composed(int count, int width) {
        return weightedSum(count, bit -> 1 << bit, width);
    }

    @Override
    public void wipe() {
        Arrays.fill(values, 0);
        tags.forEach(Shares::wipe);
        keys.forEach(Shares::wipe);
    }

    private static List<Shares> minus(List<Shares> x, List<Shares> y) {
        return IntStream.range(0, x.size())
                .mapToObj(peer -> x.get(peer).minus(y.get(peer)))
                .toList();
    }
}
