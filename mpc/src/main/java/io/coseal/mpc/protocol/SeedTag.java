package io.coseal.mpc.protocol;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.core.Shake;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.BitRearrangement;
import io.coseal.mpc.circuit.ShakeCircuit;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;

/**
 * A hash of K, shared along with it. The public key pins s1 and s2 down, but not K. Where shares have no
 * redundancy, a node could shift K, and learn it bit by bit from which shifts leave a deterministic
 * signature as it was. To shift K unnoticed, it would now have to know how this hash changes.
 */
final class SeedTag {
    private static final int WORDS = SharedKey.K_VALUES * SharedKey.K_VALUE_BITS / Long.SIZE;

    private SeedTag() {}

    /** Over all 23 bits of each value, so that no two shifts give the same input. */
    static Shares of(SharedGates gates, Shares k) {
        try (WipeScope scratch = new WipeScope()) {
            SharedInts bits = scratch.add(ShareConversions.toBits(gates, k, Field.BITS));
            Bits input = scratch.add(BitRearrangement.pack(bits));
            Bits hash = scratch.add(new ShakeCircuit(gates, input, input.words() * Long.BYTES).finish(WORDS));
            return ShareConversions.toField(gates, BitRearrangement.unpack(hash, SharedKey.K_VALUE_BITS));
        }
    }

    /** In the clear. */
    static int[] of(int[] k) {
        try (WipeScope scratch = new WipeScope()) {
            Shake hash = scratch.add(Shake.h(scratch.add(BitPacking.pack(k, Field.BITS))));
            return BitPacking.unpack(
                    scratch.add(hash.squeeze(WORDS * Long.BYTES)), SharedKey.K_VALUES, SharedKey.K_VALUE_BITS);
        }
    }
}
