package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** A fresh mask r mod q, prepared so that it can be compared with public values in three rounds. */
public final class ComparisonMask {
    /** AND gates for each comparison: 7, 3 and 1 at the levels of a tree over 8 digits. */
    public static final int GATES = 11;

    /** What {@link #byDigit} gives: whether each digit is greater, and whether each but the lowest is equal. */
    static final int ROWS = 15;

    static final int DIGITS = 8;

    /** What is known of a run of digits. Equality is not needed for the lowest run, which nothing follows. */
    private record Run(Bits greater, Bits equal) {}

    private final Shares value;
    private final List<OneHotDigits> digits;

    private ComparisonMask(Shares value, List<OneHotDigits> digits) {
        this.value = value;
        this.digits = digits;
    }

    public static ComparisonMask prepare(SharedGates gates, int count) {
        return of(gates, ReducedMask.prepare(gates, count));
    }

    static ComparisonMask of(SharedGates gates, ReducedMask mask) {
        return new ComparisonMask(mask.value(), OneHotDigits.of(gates, mask.bits(), DIGITS));
    }

    public Shares value() {
        return value;
    }

    /** Compares digit by digit with each of the public vectors a, side by side. This is local. */
    SharedInts byDigit(List<int[]> publicValues) {
        return OneHotDigits.compare(
                digits,
                publicValues.stream().map(a -> WordArrays.slice(a, Field.BITS)).toList());
    }

    /** [r > a], from {@link #byDigit}. The last row enters it linearly. */
    static Bits greater(BooleanGates gates, SharedInts rows) {
        List<Run> runs = IntStream.range(0, DIGITS)
                .mapToObj(d ->
                        new Run(rows.bit(DIGITS - 1 + d), d == 0 ? rows.bit(0).zeros() : rows.bit(d - 1)))
                .toList();
        while (runs.size() > 1) {
            runs = mergePairs(gates, runs);
        }
        return runs.get(0).greater;
    }

    public ComparisonMask part(int index, int parts) {
        return new ComparisonMask(
                value.part(index, parts),
                digits.stream().map(table -> table.part(index, parts)).toList());
    }

    public void wipe() {
        value.wipe();
        digits.forEach(table -> table.entries().wipe());
    }

    private static List<Run> mergePairs(BooleanGates gates, List<Run> runs) {
        List<Bits> highEqual = new ArrayList<>();
        List<Bits> low = new ArrayList<>();
        for (int i = 0; i < runs.size(); i += 2) {
            List<Bits> needed = i == 0 ? List.of(runs.get(i).greater) : List.of(runs.get(i).greater, runs.get(i).equal);
            low.addAll(needed);
            highEqual.addAll(Collections.nCopies(needed.size(), runs.get(i + 1).equal));
        }
        Iterator<Bits> products = gates.and(highEqual, low).iterator();
        List<Run> merged = new ArrayList<>();
        for (int i = 0; i < runs.size(); i += 2) {
            Bits greater = runs.get(i + 1).greater.xor(products.next());
            merged.add(new Run(greater, i == 0 ? greater.zeros() : products.next()));
        }
        return merged;
    }
}
