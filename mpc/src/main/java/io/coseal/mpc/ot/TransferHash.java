package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.threshold.MacKeys;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * H, which turns the labels of long bits into the pads of a transfer. A label is Δ's planes of M or of K at one position. H is SHA-256 of the
 * label, the pair's name for this step, and the position: a holder can make two labels equal (Guo, Katz, Wang and Yu).
 */
final class TransferHash {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long[] NO_OFFSET = new long[VerifierKeys.DELTA_WORDS];
    private static final int POSITION = VerifierKeys.DELTA_WORDS * Long.BYTES;
    private static final int NAME = POSITION + Long.BYTES;

    /** The most that fits in one block. */
    private static final int INPUT_BYTES = 55;

    /** Inputs are written, hashed and read this many at a time, so that no step waits for the last one's stores. */
    private static final int RUN = 64;

    private static final int TWO_TO_63 = Field.power(2, 63);

    private final MessageDigest sha256 = LabelledHash.sha256();
    private final byte[] inputs = new byte[RUN * INPUT_BYTES];
    private final byte[] outputs = new byte[RUN * LabelledHash.BYTES];
    private final long[][] labels;
    private final int words;

    /** @param planes of long bits. Δ's are turned into labels in place. */
    TransferHash(byte[] name, Bits planes, int words) {
        this.words = words;
        for (int i = 0; i < RUN; i++) {
            System.arraycopy(name, 0, inputs, i * INPUT_BYTES + NAME, INPUT_BYTES - NAME);
        }
        labels = Arrays.copyOfRange(planes.planes(), MacKeys.BIT_KEYS, planes.planes().length);
        for (int first = 0; first < labels.length; first += Long.SIZE) {
            BitMatrix.transpose(labels, first);
        }
    }

    Bits bits() {
        return bits(NO_OFFSET);
    }

    /** The pad for a share of a bit at each position, from its label XOR the offset. */
    Bits bits(long[] offset) {
        long[][] pads = WordArrays.zeros(1 + MacKeys.BIT_KEYS, words);
        for (int place = 0; place < Long.SIZE; place++) {
            for (int first = 0; first < words; first += RUN) {
                int count = hash(place, first, offset, 0);
                for (int i = 0; i < count; i++) {
                    pads[0][first + i] |= (output(i, 1) & 1) << place;
                    pads[1 + place][first + i] = output(i, 0);
                }
            }
        }
        wipeBuffers();
        BitMatrix.transpose(pads, 1);
        return Bits.ofPlanes(pads);
    }

    Shares residues() {
        return residues(NO_OFFSET);
    }

    /** The same for a share mod q. Each plane takes 126 bits, so one hash serves two. */
    Shares residues(long[] offset) {
        int[][] pads = new int[1 + MacKeys.RESIDUE_KEYS][words * Long.SIZE];
        for (int place = 0; place < Long.SIZE; place++) {
            for (int first = 0; first < words; first += RUN) {
                for (int plane = 0; plane < pads.length; plane += 2) {
                    int count = hash(place, first, offset, plane);
                    for (int i = 0; i < count; i++) {
                        pads[plane][(first + i) * Long.SIZE + place] = residue(output(i, 0), output(i, 1));
                        pads[plane + 1][(first + i) * Long.SIZE + place] = residue(output(i, 2), output(i, 3));
                    }
                }
            }
        }
        wipeBuffers();
        return Shares.ofPlanes(pads);
    }

    /** Hashes the labels at one place in a run of words, and gives their number. */
    private int hash(int place, int firstWord, long[] offset, int plane) {
        int count = Math.min(RUN, words - firstWord);
        for (int part = 0; part < offset.length; part++) {
            long[] label = labels[part * Long.SIZE + place];
            for (int i = 0; i < count; i++) {
                WORD.set(inputs, i * INPUT_BYTES + part * Long.BYTES, label[firstWord + i] ^ offset[part]);
            }
        }
        for (int i = 0; i < count; i++) {
            WORD.set(
                    inputs,
                    i * INPUT_BYTES + POSITION,
                    ((long) plane << Integer.SIZE) + (long) (firstWord + i) * Long.SIZE + place);
        }
        try {
            for (int i = 0; i < count; i++) {
                sha256.update(inputs, i * INPUT_BYTES, INPUT_BYTES);
                sha256.digest(outputs, i * LabelledHash.BYTES, LabelledHash.BYTES);
            }
        } catch (DigestException e) {
            throw new IllegalStateException(e);
        }
        return count;
    }

    private void wipeBuffers() {
        for (int i = 0; i < RUN; i++) {
            Arrays.fill(inputs, i * INPUT_BYTES, i * INPUT_BYTES + POSITION, (byte) 0);
        }
        Arrays.fill(outputs, (byte) 0);
    }

    private long output(int index, int word) {
        return (long) WORD.get(outputs, index * LabelledHash.BYTES + word * Long.BYTES);
    }

    private static int residue(long high, long low) {
        return Field.reduce((long) Field.reduce(high >>> 1) * TWO_TO_63 + Field.reduce(low >>> 1));
    }
}
