package io.coseal.core;

/** Fixed-width integers packed from the least significant bit up: FIPS 204, Algorithms 16 and 18. */
public final class BitPacking {
    private BitPacking() {}

    public static int bitLength(int x) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(x);
    }

    static int packedLength(int count, int width) {
        return (count * width + 7) / 8;
    }

    /** Every value must be in [0, 2^width). */
    public static byte[] pack(int[] values, int width) {
        byte[] packed = new byte[packedLength(values.length, width)];
        long pending = 0;
        int pendingBits = 0;
        int position = 0;
        for (int value : values) {
            pending |= (long) value << pendingBits;
            for (pendingBits += width; pendingBits >= 8; pendingBits -= 8) {
                packed[position++] = (byte) pending;
                pending >>>= 8;
            }
        }
        if (pendingBits > 0) {
            packed[position] = (byte) pending;
        }
        return packed;
    }

    public static int[] unpack(byte[] packed, int count, int width) {
        int[] values = new int[count];
        long pending = 0;
        int pendingBits = 0;
        int position = 0;
        for (int i = 0; i < count; i++) {
            for (; pendingBits < width; pendingBits += 8) {
                pending |= (packed[position++] & 0xffL) << pendingBits;
            }
            values[i] = (int) (pending & ((1L << width) - 1));
            pending >>>= width;
            pendingBits -= width;
        }
        return values;
    }
}
