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

    private static final int TWO_TO_63 = Field.power(2, 63);

    private final MessageDigest sha256 = LabelledHash.sha256();
    private final byte[] input = new byte[INPUT_BYTES];
    private final byte[] output = new byte[LabelledHash.BYTES];
    private final long[][] labels;
    private final int words;

    /** @param planes of long bits. Δ's are turned into labels in place. */
    TransferHash(byte[] name, Bits planes, int words) {
        this.words = words;
        System.arraycopy(name, 0, input, NAME, INPUT_BYTES - NAME);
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
            for (int word = 0; word < words; word++) {
                hash(word, place, offset, 0);
                pads[0][word] |= (output(1) & 1) << place;
                pads[1 + place][word] = output(0);
            }
        }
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
            for (int word = 0; word < words; word++) {
                for (int plane = 0; plane < pads.length; plane += 2) {
                    hash(word, place, offset, plane);
                    pads[plane][word * Long.SIZE + place] = residue(output(0), output(1));
                    pads[plane + 1][word * Long.SIZE + place] = residue(output(2), output(3));
                }
            }
        }
        return Shares.ofPlanes(pads);
    }

    private void hash(int word, int place, long[] offset, int plane) {
        WORD.set(input, 0, labels[place][word] ^ offset[0]);
        WORD.set(input, Long.BYTES, labels[Long.SIZE + place][word] ^ offset[1]);
        WORD.set(input, 2 * Long.BYTES, labels[2 * Long.SIZE + place][word] ^ offset[2]);
        WORD.set(input, POSITION, (long) plane << Integer.SIZE | (long) word * Long.SIZE + place);
        sha256.update(input);
        try {
            sha256.digest(output, 0, output.length);
        } catch (DigestException e) {
            throw new IllegalStateException(e);
        }
    }

    private long output(int word) {
        return (long) WORD.get(output, word * Long.BYTES);
    }

    private static int residue(long high, long low) {
        return Field.reduce((long) Field.reduce(high >>> 1) * TWO_TO_63 + Field.reduce(low >>> 1));
    }
}
