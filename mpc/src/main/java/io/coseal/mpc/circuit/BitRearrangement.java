package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.WordArrays;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** Rearrangements of shared bits. All are linear, and so local. */
public final class BitRearrangement {
    private BitRearrangement() {}

    /** Reads the words as that many rows, and gives the columns end to end. */
    public static Bits transpose(Bits bits, int rows) {
        int columns = bits.words() / rows;
        return bits.map(plane -> {
            long[] result = new long[plane.length];
            Arrays.setAll(result, i -> plane[i % rows * columns + i / rows]);
            return result;
        });
    }

    /** Cuts a string of bits into integers, as FIPS 204's BitUnpack does. */
    public static SharedInts unpack(Bits string, int width) {
        int count = string.words() * Long.SIZE / width;
        return new SharedInts(string.map(plane ->
                        WordArrays.join(WordArrays.slice(BitPacking.unpack(Packing.bytes(plane), count, width), width)))
                .split(width));
    }

    /** The inverse of {@link #unpack}. */
    public static Bits pack(SharedInts integers) {
        int width = integers.width();
        return Bits.concat(integers.bits())
                .map(plane ->
                        Packing.words(BitPacking.pack(WordArrays.unslice(WordArrays.split(plane, width)), width)));
    }

    /** Fills each word with the bit in one of its lanes. */
    static Bits spread(Bits bits, int lane) {
        return eachWord(bits, word -> -(word >>> lane & 1));
    }

    static Bits shiftDown(Bits bits, int lanes) {
        return eachWord(bits, word -> word >>> lanes);
    }

    public static Bits shiftUp(Bits bits, int lanes) {
        return eachWord(bits, word -> word << lanes);
    }

    /** The map must be linear. */
    static Bits eachWord(Bits bits, LongUnaryOperator linear) {
        return bits.map(plane -> {
            long[] result = new long[plane.length];
            Arrays.setAll(result, i -> linear.applyAsLong(plane[i]));
            return result;
        });
    }

    /** The XOR of that many equal parts. */
    static Bits fold(Bits bits, int parts) {
        return bits.map(plane -> {
            long[] result = new long[plane.length / parts];
            for (int i = 0; i < plane.length; i++) {
                result[i % result.length] ^= plane[i];
            }
            return result;
        });
    }
}
