package io.coseal.mpc.ot;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.wire.Secret;
import java.util.Arrays;

/**
 * A member's keys as the verifier of one peer. The trees of seeds see them as digits of four bits: α's, Δ's, and then each β's.
 *
 * @param bits α, and then Δ, which is drawn for this peer alone. A failed MAC check can reveal α, but Δ still hides earlier triples.
 * @param residues the β
 */
@SuppressWarnings("ArrayRecordComponent")
record VerifierKeys(long[] bits, int[] residues) implements Wipeable {
    /** 192 bits, so that a search for Δ is as hard as an attack on ML-DSA-65. */
    static final int DELTA_WORDS = 3;

    static final int BIT_DIGITS = (1 + DELTA_WORDS) * Long.SIZE / SeedTree.LEVELS;
    static final int DIGITS_OF_A_RESIDUE = 6;
    static final int RESIDUE_DIGITS = MacKeys.RESIDUE_KEYS * DIGITS_OF_A_RESIDUE;
    static final int DIGITS = BIT_DIGITS + RESIDUE_DIGITS;

    static VerifierKeys withFreshDelta(MacKeys keys) {
        try (Secret random = Secret.random((1 + DELTA_WORDS) * Long.BYTES)) {
            long[] bits = Packing.words(random.bytes());
            bits[0] = keys.bits();
            return new VerifierKeys(bits, keys.residues().clone());
        }
    }

    VerifierKeys copy() {
        return new VerifierKeys(bits.clone(), residues.clone());
    }

    /** All ones or all zeros. */
    long bit(int plane) {
        return -(bits[plane / Long.SIZE] >>> plane & 1);
    }

    long[] delta() {
        return Arrays.copyOfRange(bits, 1, bits.length);
    }

    int digit(int index) {
        int first = index * SeedTree.LEVELS;
        return index < BIT_DIGITS
                ? (int) (bits[first / Long.SIZE] >>> first) & (SeedTree.LEAVES - 1)
                : residueDigit(index - BIT_DIGITS);
    }

    int residueDigit(int index) {
        return (residues[index / DIGITS_OF_A_RESIDUE] >> (index % DIGITS_OF_A_RESIDUE * SeedTree.LEVELS))
                & (SeedTree.LEAVES - 1);
    }

    @Override
    public void wipe() {
        Arrays.fill(bits, 0);
        Arrays.fill(residues, 0);
    }
}
