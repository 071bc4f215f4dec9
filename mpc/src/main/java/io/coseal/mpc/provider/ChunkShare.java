package io.coseal.mpc.provider;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.threshold.MacKeys;
import java.nio.LongBuffer;
import java.util.Arrays;

/** One party's share of a chunk, plane by plane. */
@SuppressWarnings("ArrayRecordComponent")
record ChunkShare(long[][] bits, int[][] residues) {
    /** The stream from which a party that has only a seed expands its share. */
    static Prg stream(byte[] seed, String lane, ChunkKind kind, long index) {
        return new Prg(LabelledHash.of("material")
                .with(seed)
                .with(lane)
                .with(kind.name())
                .with(index));
    }

    static ChunkShare expand(Prg stream, ChunkKind kind) {
        long[][] bits = new long[1 + MacKeys.BIT_KEYS][];
        Arrays.setAll(bits, plane -> stream.words(kind.words()));
        int[][] residues = new int[1 + MacKeys.RESIDUE_KEYS][];
        Arrays.setAll(residues, plane -> stream.residues(kind.residues()));
        return new ChunkShare(bits, residues);
    }

    static ChunkShare decode(byte[] bytes, ChunkKind kind) {
        int bitBytes = (1 + MacKeys.BIT_KEYS) * kind.words() * Long.BYTES;
        if (bytes.length != bitBytes + (1 + MacKeys.RESIDUE_KEYS) * kind.residues() * Packing.RESIDUE_BYTES) {
            throw new PeerLostException("the provider no longer knows this group, or runs another version of Coseal");
        }
        long[][] bits = new long[1 + MacKeys.BIT_KEYS][kind.words()];
        LongBuffer words = Packing.view(bytes);
        Arrays.stream(bits).forEach(words::get);
        int[] all = Packing.residues(Arrays.copyOfRange(bytes, bitBytes, bytes.length));
        int[][] residues = new int[1 + MacKeys.RESIDUE_KEYS][];
        Arrays.setAll(
                residues, plane -> Arrays.copyOfRange(all, plane * kind.residues(), (plane + 1) * kind.residues()));
        return new ChunkShare(bits, residues);
    }

    /** Takes away, in place, the share that {@link #expand} gives from this stream. */
    void subtract(Prg stream) {
        long[] share = new long[bits[0].length];
        for (long[] plane : bits) {
            stream.fill(share);
            WordArrays.xorInto(plane, share);
        }
        for (int[] plane : residues) {
            Residues.addInto(plane, Field.Q - 1, stream.residues(plane.length));
        }
    }

    byte[] encode() {
        byte[] values = Packing.bytes(
                Arrays.stream(residues).flatMapToInt(Arrays::stream).toArray());
        byte[] bytes = new byte[bits.length * bits[0].length * Long.BYTES + values.length];
        LongBuffer words = Packing.view(bytes);
        Arrays.stream(bits).forEach(words::put);
        System.arraycopy(values, 0, bytes, bytes.length - values.length, values.length);
        return bytes;
    }

    void wipe() {
        Bits.ofPlanes(bits).wipe();
        Shares.ofPlanes(residues).wipe();
    }
}
