package io.coseal.mpc.engine;

import io.coseal.core.Wipeable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One party's share of a vector of bits, 64 to a word. A share is a few planes of equal length, whose
 * meaning is the engine's. A map that is linear over GF(2) acts on each plane alone.
 */
public final class Bits implements Wipeable, PreprocessingPool.Item<Bits> {
    private final long[][] planes;

    private Bits(long[][] planes) {
        this.planes = planes;
    }

    /** Takes the arrays without copying them. */
    public static Bits ofPlanes(long[]... planes) {
        return new Bits(planes);
    }

    public static Bits concat(List<Bits> parts) {
        int words = 0;
        for (Bits part : parts) {
            words += part.words();
        }
        long[][] planes = WordArrays.zeros(parts.get(0).planes.length, words);
        int offset = 0;
        for (Bits part : parts) {
            for (int p = 0; p < planes.length; p++) {
                System.arraycopy(part.planes[p], 0, planes[p], offset, part.words());
            }
            offset += part.words();
        }
        return new Bits(planes);
    }

    /** The arrays themselves, for the engine. */
    public long[][] planes() {
        return planes;
    }

    @Override
    public int words() {
        return planes[0].length;
    }

    /** Applies a public map that is linear over GF(2), and that returns a new array. */
    public Bits map(UnaryOperator<long[]> linear) {
        long[][] result = new long[planes.length][];
        for (int p = 0; p < result.length; p++) {
            result[p] = linear.apply(planes[p]);
        }
        return new Bits(result);
    }

    public Bits xor(Bits other) {
        long[][] result = new long[planes.length][];
        for (int p = 0; p < result.length; p++) {
            result[p] = WordArrays.xor(planes[p], other.planes[p]);
        }
        return new Bits(result);
    }

    /** XORs the other into this share in place, which must not be in use elsewhere. */
    public Bits add(Bits other) {
        for (int p = 0; p < planes.length; p++) {
            WordArrays.xorInto(planes[p], other.planes[p]);
        }
        return this;
    }

    public Bits copy() {
        return map(long[]::clone);
    }

    public void copyTo(int firstWord, Bits target, int targetWord, int words) {
        for (int p = 0; p < planes.length; p++) {
            System.arraycopy(planes[p], firstWord, target.planes[p], targetWord, words);
        }
    }

    @Override
    public Bits followedBy(List<Bits> others) {
        return concat(Stream.concat(Stream.of(this), others.stream()).toList());
    }

    public Bits repeated(int times) {
        return concat(Collections.nCopies(times, this));
    }

    public Bits and(long[] publicWords) {
        return map(plane -> WordArrays.and(plane, publicWords));
    }

    /** Adds other ∧ publicWords to this share in place, which must not be in use elsewhere. */
    public void accumulate(Bits other, long[] publicWords) {
        for (int p = 0; p < planes.length; p++) {
            WordArrays.xorAndInto(planes[p], other.planes[p], publicWords);
        }
    }

    /** A sharing of as many zeros. */
    public Bits zeros() {
        return map(plane -> new long[plane.length]);
    }

    @Override
    public Bits slice(int firstWord, int words) {
        Objects.checkFromIndexSize(firstWord, words, words());
        return map(plane -> Arrays.copyOfRange(plane, firstWord, firstWord + words));
    }

    /** One of that many equal parts. */
    public Bits part(int index, int parts) {
        return slice(index * (words() / parts), words() / parts);
    }

    /** Parts of these lengths, which must be all of it. */
    public List<Bits> cut(List<Integer> lengths) {
        List<Bits> parts = new ArrayList<>();
        int offset = 0;
        for (int length : lengths) {
            parts.add(slice(offset, length));
            offset += length;
        }
        if (offset != words()) {
            throw new IllegalArgumentException(words() + " words are not parts of " + lengths);
        }
        return parts;
    }

    public List<Bits> split(int parts) {
        List<Bits> result = new ArrayList<>(parts);
        for (int i = 0; i < parts; i++) {
            result.add(part(i, parts));
        }
        return result;
    }

    @Override
    public void wipe() {
        for (long[] plane : planes) {
            Arrays.fill(plane, 0);
        }
    }
}
