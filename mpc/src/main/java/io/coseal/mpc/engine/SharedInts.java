package io.coseal.mpc.engine;

import io.coseal.core.Wipeable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A vector of shared unsigned integers, bit-sliced: entry i holds bit i of every one of them. */
public record SharedInts(List<Bits> bits) implements Wipeable {
    public SharedInts {
        bits = List.copyOf(bits);
    }

    /** The vectors, end to end. */
    public static SharedInts concat(List<SharedInts> parts) {
        return new SharedInts(IntStream.range(0, parts.get(0).width())
                .mapToObj(
                        i -> Bits.concat(parts.stream().map(part -> part.bit(i)).toList()))
                .toList());
    }

    /** The inverse of {@link #joined}. */
    public static SharedInts of(Bits joined, int width) {
        return new SharedInts(joined.split(width));
    }

    /** The slices, end to end. */
    public Bits joined() {
        return Bits.concat(bits);
    }

    public int width() {
        return bits.size();
    }

    /** The length of each slice. There are 64 integers to a word. */
    public int words() {
        return bit(0).words();
    }

    public Bits bit(int position) {
        return bits.get(position);
    }

    /** The integers made of bits from (inclusive) to to (exclusive). */
    public SharedInts range(int from, int to) {
        return new SharedInts(bits.subList(from, to));
    }

    /** These bits, with the other's above them. */
    public SharedInts below(SharedInts high) {
        return new SharedInts(Stream.concat(bits.stream(), high.bits.stream()).toList());
    }

    public SharedInts map(UnaryOperator<Bits> function) {
        return new SharedInts(bits.stream().map(function).toList());
    }

    public SharedInts xor(SharedInts other) {
        return new SharedInts(IntStream.range(0, width())
                .mapToObj(i -> bit(i).xor(other.bit(i)))
                .toList());
    }

    /** One of that many equal parts of the vector. */
    public SharedInts part(int index, int parts) {
        return map(slice -> slice.part(index, parts));
    }

    @Override
    public void wipe() {
        bits.forEach(Bits::wipe);
    }
}
