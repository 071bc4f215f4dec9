package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import java.util.Arrays;

/**
 * Keccak-f[1600] of FIPS 202 on shared states, side by side: 38,400 AND gates each, in 24 rounds. A lane
 * is one word, and the vector holds lane 0 of every state, then lane 1, and so on.
 */
final class KeccakCircuit {
    static final int LANES = 25;

    private static final int ROUNDS = 24;
    private static final int[] ROTATIONS = rotations();
    private static final long[] ROUND_CONSTANTS = roundConstants();

    private KeccakCircuit() {}

    /** Wipes its input. */
    static Bits permute(BooleanGates gates, Bits input) {
        int states = input.words() / LANES;
        Bits a = input;
        for (int round = 0; round < ROUNDS; round++) {
            Bits b = a.map(KeccakCircuit::thetaRhoPi);
            Bits next = b.map(plane -> alongRows(plane, 1));
            Bits afterNext = b.map(plane -> alongRows(plane, 2));
            long[] iota = new long[input.words()];
            Arrays.fill(iota, 0, states, ROUND_CONSTANTS[round]);
            // χ, with ¬x ∧ y written as y ⊕ (x ∧ y).
            a.wipe();
            a = gates.addConstant(gates.and(next, afterNext).add(afterNext).add(b), iota);
            b.wipe();
        }
        return a;
    }

    private static long[] thetaRhoPi(long[] a) {
        int states = a.length / LANES;
        int row = 5 * states;
        long[] parities = new long[row];
        for (int i = 0; i < row; i++) {
            parities[i] = a[i] ^ a[row + i] ^ a[2 * row + i] ^ a[3 * row + i] ^ a[4 * row + i];
        }
        long[] b = new long[a.length];
        for (int x = 0; x < 5; x++) {
            for (int state = 0; state < states; state++) {
                long d = parities[(x + 4) % 5 * states + state]
                        ^ Long.rotateLeft(parities[(x + 1) % 5 * states + state], 1);
                for (int y = 0; y < 5; y++) {
                    b[(y + 5 * ((2 * x + 3 * y) % 5)) * states + state] =
                            Long.rotateLeft(a[(x + 5 * y) * states + state] ^ d, ROTATIONS[x + 5 * y]);
                }
            }
        }
        return b;
    }

    /** Lane (x, y) of the result is lane (x + distance, y). */
    private static long[] alongRows(long[] a, int distance) {
        int row = a.length / 5;
        int shift = distance * row / 5;
        long[] result = new long[a.length];
        for (int start = 0; start < a.length; start += row) {
            System.arraycopy(a, start + shift, result, start, row - shift);
            System.arraycopy(a, start, result, start + row - shift, shift);
        }
        return result;
    }

    /** FIPS 202, Algorithm 2. */
    private static int[] rotations() {
        int[] offsets = new int[LANES];
        for (int t = 0, lane = 1; t < LANES - 1; t++, lane = lane / 5 + 5 * ((2 * (lane % 5) + 3 * (lane / 5)) % 5)) {
            offsets[lane] = (t + 1) * (t + 2) / 2 % Long.SIZE;
        }
        return offsets;
    }

    /** FIPS 202, Algorithms 5 and 6. */
    private static long[] roundConstants() {
        long[] constants = new long[ROUNDS];
        for (int t = 0, register = 1; t < 7 * ROUNDS; t++, register = register << 1 ^ (register >> 7) * 0x171) {
            constants[t / 7] |= (register & 1L) << ((1 << t % 7) - 1);
        }
        return constants;
    }
}
