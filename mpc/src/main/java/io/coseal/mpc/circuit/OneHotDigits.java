package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A vector of short secret digits in one-hot form: entry v is 1 where the digit is v. Comparing it with
 * public digits is then linear, and takes no round (Duolithium, §2.8.2).
 */
record OneHotDigits(SharedInts entries) {
    /** Takes 2^width − width − 1 AND gates a digit. Tables of all the digits are built side by side. */
    static List<OneHotDigits> of(SharedGates gates, List<SharedInts> digits) {
        List<List<Bits>> tables = new ArrayList<>();
        digits.forEach(digit -> tables.add(
                new ArrayList<>(List.of(gates.not(digit.bit(0)), digit.bit(0).copy()))));
        int widest = digits.stream().mapToInt(SharedInts::width).max().orElseThrow();
        for (int position = 1; position < widest; position++) {
            int size = 1 << position;
            List<Bits> left = new ArrayList<>();
            List<Bits> right = new ArrayList<>();
            for (int d = 0; d < digits.size(); d++) {
                if (position < digits.get(d).width()) {
                    left.addAll(tables.get(d).subList(1, size));
                    right.addAll(Collections.nCopies(size - 1, digits.get(d).bit(position)));
                }
            }
            Iterator<Bits> products = gates.and(left, right).iterator();
            for (int d = 0; d < digits.size(); d++) {
                if (position < digits.get(d).width()) {
                    grow(tables.get(d), digits.get(d).bit(position), products);
                }
            }
        }
        return tables.stream()
                .map(table -> new OneHotDigits(new SharedInts(table)))
                .toList();
    }

    /** Cuts integers into that many digits of nearly equal width, from the lowest. */
    static List<OneHotDigits> of(SharedGates gates, SharedInts x, int count) {
        IntFunction<SharedInts> digit = d -> x.range(d * x.width() / count, (d + 1) * x.width() / count);
        return of(gates, IntStream.range(0, count).mapToObj(digit).toList());
    }

    /**
     * Compares digit by digit with each of some bit-sliced public vectors, side by side. This is local.
     *
     * @return whether each digit but the lowest is equal, and then whether each is greater
     */
    static SharedInts compare(List<OneHotDigits> digits, List<long[][]> publicValues) {
        List<Bits> greater = new ArrayList<>();
        List<Bits> equal = new ArrayList<>();
        int position = 0;
        for (OneHotDigits table : digits) {
            int from = position;
            position += Integer.numberOfTrailingZeros(table.entries.width());
            int to = position;
            List<long[][]> digit = publicValues.stream()
                    .map(slices -> Arrays.copyOfRange(slices, from, to))
                    .toList();
            greater.add(Bits.concat(digit.stream().map(table::greaterThan).toList()));
            if (from > 0) {
                equal.add(Bits.concat(digit.stream().map(table::equalTo).toList()));
            }
        }
        return new SharedInts(equal).below(new SharedInts(greater));
    }

    /** Splits each entry by one more bit. The new upper half adds up to that bit, which saves one gate. */
    private static void grow(List<Bits> table, Bits bit, Iterator<Bits> products) {
        int size = table.size();
        List<Bits> upper = Stream.generate(products::next).limit(size - 1L).toList();
        table.add(upper.stream().reduce(bit, Bits::xor));
        table.addAll(upper);
        for (int v = 0; v < size; v++) {
            table.set(v, table.get(v).xor(table.get(size + v)));
        }
    }

    Bits equalTo(long[][] publicDigit) {
        Bits result = entries.bit(0).zeros();
        for (int v = 0; v < entries.width(); v++) {
            result.accumulate(entries.bit(v), lanesWith(v, publicDigit));
        }
        return result;
    }

    Bits greaterThan(long[][] publicDigit) {
        Bits result = entries.bit(0).zeros();
        long[] smaller = new long[result.words()];
        for (int v = 1; v < entries.width(); v++) {
            WordArrays.xorInto(smaller, lanesWith(v - 1, publicDigit));
            result.accumulate(entries.bit(v), smaller);
        }
        return result;
    }

    OneHotDigits part(int index, int parts) {
        return new OneHotDigits(entries.part(index, parts));
    }

    /** The inverse of {@link #part}, for each digit. */
    static List<OneHotDigits> concat(List<List<OneHotDigits>> parts) {
        return IntStream.range(0, parts.get(0).size())
                .mapToObj(digit -> new OneHotDigits(SharedInts.concat(
                        parts.stream().map(part -> part.get(digit).entries).toList())))
                .toList();
    }

    private static long[] lanesWith(int value, long[][] digit) {
        long[] lanes = WordArrays.filled(digit[0].length, -1L);
        for (int bit = 0; bit < digit.length; bit++) {
            long flip = (value >> bit & 1) - 1L;
            long[] slice = digit[bit];
            for (int i = 0; i < lanes.length; i++) {
                lanes[i] &= slice[i] ^ flip;
            }
        }
        return lanes;
    }
}
