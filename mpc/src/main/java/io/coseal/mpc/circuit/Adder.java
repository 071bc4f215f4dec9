package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Adds any number of integers with the fewest AND gates: one for each bit that it gets rid of. Full
 * adders shrink all columns side by side, and the last carry then ripples.
 */
final class Adder {
    private final BooleanGates gates;
    private final Bits zeros;
    private final List<Deque<Bits>> columns;

    /** Starts a sum mod 2^width, of vectors of that many words. */
    Adder(BooleanGates gates, int words, int width) {
        this.gates = gates;
        this.zeros = gates.constant(new long[words]);
        this.columns =
                Stream.<Deque<Bits>>generate(ArrayDeque::new).limit(width).toList();
    }

    Adder add(SharedInts addend) {
        for (int i = 0; i < Math.min(addend.width(), columns.size()); i++) {
            columns.get(i).add(addend.bit(i));
        }
        return this;
    }

    /** Adds the constant wherever the condition is 1. */
    Adder add(Bits condition, int constant) {
        for (int i = 0; i < columns.size(); i++) {
            if ((constant >> i & 1) == 1) {
                columns.get(i).add(condition);
            }
        }
        return this;
    }

    Adder add(int constant) {
        return add(gates.not(zeros), constant);
    }

    SharedInts sum() {
        int top = columns.size() - 1;
        for (int lowest = 0; lowest < top; lowest++) {
            while (columns.get(lowest).size() > 1) {
                if (columns.get(lowest).size() == 2) {
                    columns.get(lowest).add(zeros);
                }
                fullAdderLayer(lowest, top);
            }
        }
        // The top column's carries fall away, so it needs no gate.
        return new SharedInts(columns.stream()
                .map(column -> column.stream().reduce(Bits::xor).orElse(zeros))
                .toList());
    }

    /** Two integers with the same sum as all of these, in a round for each layer of carry-save adders. */
    static List<SharedInts> carrySave(BooleanGates gates, List<SharedInts> addends) {
        int groups = addends.size() / 3;
        if (groups == 0) {
            return addends;
        }
        int width = addends.subList(0, 3 * groups).stream()
                .mapToInt(SharedInts::width)
                .max()
                .orElseThrow();
        Bits zeros = addends.get(0).bit(0).zeros();
        IntFunction<Bits> operands = i -> Bits.concat(addends.subList(i * groups, (i + 1) * groups).stream()
                .flatMap(addend -> Stream.concat(addend.bits().stream(), Stream.generate(() -> zeros))
                        .limit(width))
                .toList());
        Bits b = operands.apply(1);
        Bits c = operands.apply(2);
        Bits ac = operands.apply(0).add(c);
        List<Bits> sums = ac.xor(b).split(groups * width);
        List<Bits> carries = gates.and(ac, b.add(c)).add(c).split(groups * width);
        List<SharedInts> fewer = new ArrayList<>(addends.subList(3 * groups, addends.size()));
        IntStream.range(0, groups).forEach(i -> fewer.add(new SharedInts(sums.subList(i * width, (i + 1) * width))));
        IntStream.range(0, groups)
                .forEach(i -> fewer.add(new SharedInts(List.of(zeros))
                        .below(new SharedInts(carries.subList(i * width, (i + 1) * width)))));
        return carrySave(gates, fewer);
    }

    /** Adds the bits of each from this position up. */
    Adder addHighBits(List<SharedInts> addends, int from) {
        addends.forEach(addend -> add(addend.range(from, addend.width())));
        return this;
    }

    /** The carry of a + b + c is ((a ⊕ c) ∧ (b ⊕ c)) ⊕ c. */
    private void fullAdderLayer(int from, int to) {
        List<Bits> left = new ArrayList<>();
        List<Bits> right = new ArrayList<>();
        List<Consumer<Bits>> carries = new ArrayList<>();
        for (int i = from; i < to; i++) {
            Deque<Bits> column = columns.get(i);
            Deque<Bits> next = columns.get(i + 1);
            for (int adders = column.size() / 3; adders > 0; adders--) {
                Bits a = column.remove();
                Bits b = column.remove();
                Bits c = column.remove();
                Bits ac = a.xor(c);
                left.add(ac);
                right.add(b.xor(c));
                column.add(ac.xor(b));
                carries.add(product -> next.add(product.add(c)));
            }
        }
        List<Bits> products = gates.and(left, right);
        for (int i = 0; i < products.size(); i++) {
            carries.get(i).accept(products.get(i));
        }
    }
}
