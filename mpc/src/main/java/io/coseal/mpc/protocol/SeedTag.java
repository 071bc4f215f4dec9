package io.coseal.mpc.protocol;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.core.Scratch;
import io.coseal.core.Shake;
import io.coseal.mpc.circuit.Conversions;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.Layout;
import io.coseal.mpc.circuit.Sponge;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;

/**
 * A hash of K, shared along with it. The public key pins s1 and s2 down, but not K. Where shares have no
 * redundancy, a node could shift K, and learn it bit by bit from which shifts leave a deterministic
 * signature as it was. To shift K unnoticed, it would now have to know how this hash changes.
 */
final class SeedTag {
    private static final int WORDS = SharedKey.K_VALUES * SharedKey.K_VALUE_BITS / Long.SIZE;

    private SeedTag() {}

    /** Over all 23 bits of each value, so that no two shifts give the same input. */
    static Shares of(Gates gates, Shares k) {
        try (Scratch scratch = new Scratch()) {
            Word bits = scratch.add(Conversions.toBits(gates, k, Field.BITS));
            Bits input = scratch.add(Layout.pack(bits));
            Bits hash = scratch.add(new Sponge(gates, input, input.words() * Long.BYTES).finish(WORDS));
            return Conversions.toField(gates, Layout.unpack(hash, SharedKey.K_VALUE_BITS));
        }
    }

    /** In the clear. */
    static int[] of(int[] k) {
        try (Scratch scratch = new Scratch()) {
            Shake hash = scratch.add(Shake.h(scratch.add(BitPacking.pack(k, Field.BITS))));
            return BitPacking.unpack(
                    scratch.add(hash.squeeze(WORDS * Long.BYTES)), SharedKey.K_VALUES, SharedKey.K_VALUE_BITS);
        }
    }
}
