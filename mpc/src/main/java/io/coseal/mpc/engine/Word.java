package io.coseal.mpc.engine;

import io.coseal.core.Wipeable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A vector of shared unsigned integers, bit-sliced: entry i holds bit i of every one of them. */
public record Word(List<Bits> bits) implements Wipeable {
    public Word {
        bits = List.copyOf(bits);
    }

    /** The vectors, end to end. */
    public static Word concat(List<Word> parts) {
        return new Word(IntStream.range(0, parts.get(0).width())
                .mapToObj(
                        i -> Bits.concat(parts.stream().map(part -> part.bit(i)).toList()))
                .toList());
    }

    /** The inverse of {@link #joined}. */
    public static Word of(Bits joined, int width) {
        return new Word(joined.split(width));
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
    public Word range(int from, int to) {
        return new Word(bits.subList(from, to));
    }

    /** These bits, with the other's above them. */
    public Word below(Word high) {
        return new Word(Stream.concat(bits.stream(), high.bits.stream()).toList());
    }

    public Word map(UnaryOperator<Bits> function) {
        return new Word(bits.stream().map(function).toList());
    }

    public Word xor(Word other) {
        return new Word(IntStream.range(0, width())
                .mapToObj(i -> bit(i).xor(other.bit(i)))
                .toList());
    }

    /** One of that many equal parts of the vector. */
    public Word part(int index, int parts) {
        return map(slice -> slice.part(index, parts));
    }

    @Override
    public void wipe() {
        bits.forEach(Bits::wipe);
    }
}
