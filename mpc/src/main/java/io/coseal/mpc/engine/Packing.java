package io.coseal.mpc.engine;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.link.CheatingException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;

/** Vectors as they go on the wire: words in 8 bytes and values mod q in 3, both little-endian. */
public final class Packing {
    public static final int RESIDUE_BYTES = 3;

    private Packing() {}

    /** The planes, one after another. */
    public static byte[] bytes(long[]... planes) {
        byte[] bytes = new byte[planes.length * planes[0].length * Long.BYTES];
        LongBuffer view = view(bytes);
        for (long[] plane : planes) {
            view.put(plane);
        }
        return bytes;
    }

    public static long[] words(byte[] bytes) {
        return planes(bytes, 1)[0];
    }

    public static long[][] planes(byte[] bytes, int count) {
        long[][] planes = new long[count][bytes.length / Long.BYTES / count];
        LongBuffer view = view(bytes);
        for (long[] plane : planes) {
            view.get(plane);
        }
        return planes;
    }

    public static byte[] bytes(int[] residues) {
        return BitPacking.pack(residues, Byte.SIZE * RESIDUE_BYTES);
    }

    /** @throws CheatingException if a value is not below q */
    public static int[] residues(byte[] bytes) {
        int[] residues = BitPacking.unpack(bytes, bytes.length / RESIDUE_BYTES, Byte.SIZE * RESIDUE_BYTES);
        int outOfRange = 0;
        for (int residue : residues) {
            outOfRange |= Field.Q - 1 - residue;
        }
        if (outOfRange < 0) {
            throw new CheatingException("a share is not below q");
        }
        return residues;
    }

    public static LongBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    }
}
