package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.WordArrays;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a Boolean circuit needs. A circuit that is written against this opens nothing and sees no value, so it runs
 * alike on shared bits and on the labels of a garbled circuit.
 */
public interface BooleanGates {
    Bits constant(long[] words);

    /** In place, so the target must not be in use elsewhere. */
    Bits addConstant(Bits target, long[] words);

    /** The result is new, and may be changed in place. */
    Bits and(Bits x, Bits y);

    default SharedInts constant(int[] values, int width) {
        return new SharedInts(Arrays.stream(WordArrays.slice(values, width))
                .map(this::constant)
                .toList());
    }

    default Bits not(Bits x) {
        return addConstant(x.copy(), WordArrays.filled(x.words(), -1L));
    }

    /** Many gates on vectors of one length, side by side. */
    default List<Bits> and(List<Bits> xs, List<Bits> ys) {
        return xs.isEmpty() ? List.of() : and(Bits.concat(xs), Bits.concat(ys)).split(xs.size());
    }

    /** The product of all, as a tree. */
    default Bits all(List<Bits> factors) {
        if (factors.size() == 1) {
            return factors.get(0);
        }
        int half = factors.size() / 2;
        return all(Stream.concat(
                        and(factors.subList(0, half), factors.subList(half, 2 * half)).stream(),
                        factors.stream().skip(2L * half))
                .toList());
    }

    /** Takes ifSet where the condition is 1, and ifClear elsewhere. */
    default SharedInts select(Bits condition, SharedInts ifSet, SharedInts ifClear) {
        return ifClear.xor(
                new SharedInts(and(ifSet.xor(ifClear).bits(), Collections.nCopies(ifSet.width(), condition))));
    }
}
