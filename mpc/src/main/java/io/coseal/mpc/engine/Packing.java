package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.CheatingException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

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

    public static byte[] bytes(long[] words, int from, int count) {
        byte[] bytes = new byte[count * Long.BYTES];
        view(bytes).put(words, from, count);
        return bytes;
    }

    public static long[] words(byte[] bytes) {
        return planes(bytes, 1)[0];
    }

    public static long[][] planes(byte[] bytes, int count) {
        long[][] planes = WordArrays.zeros(count, bytes.length / Long.BYTES / count);
        LongBuffer view = view(bytes);
        for (long[] plane : planes) {
            view.get(plane);
        }
        return planes;
    }

    public static byte[] bytes(int[] residues) {
        byte[] bytes = new byte[RESIDUE_BYTES * residues.length];
        for (int i = 0, at = 0; i < residues.length; i++, at += RESIDUE_BYTES) {
            bytes[at] = (byte) residues[i];
            bytes[at + 1] = (byte) (residues[i] >> 8);
            bytes[at + 2] = (byte) (residues[i] >> 16);
        }
        return bytes;
    }

    /** @throws CheatingException if a value is not below q */
    public static int[] residues(byte[] bytes) {
        int[] residues = new int[bytes.length / RESIDUE_BYTES];
        int outOfRange = 0;
        for (int i = 0, at = 0; i < residues.length; i++, at += RESIDUE_BYTES) {
            residues[i] = (bytes[at] & 0xff) | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16;
            outOfRange |= Field.Q - 1 - residues[i];
        }
        if (outOfRange < 0) {
            Arrays.fill(residues, 0);
            throw new CheatingException("a share is not below q");
        }
        return residues;
    }

    public static byte[] bytes(int[][] planes) {
        return org.bouncycastle.util.Arrays.concatenate(
                Arrays.stream(planes).map(Packing::bytes).toArray(byte[][]::new));
    }

    public static int[][] residuePlanes(byte[] bytes, int count) {
        int[] all = residues(bytes);
        int[][] planes = new int[count][];
        Arrays.setAll(
                planes,
                plane -> Arrays.copyOfRange(all, plane * (all.length / count), (plane + 1) * (all.length / count)));
        return planes;
    }

    public static LongBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    }
}
