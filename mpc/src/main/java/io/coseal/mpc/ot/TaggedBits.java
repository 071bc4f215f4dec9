package io.coseal.mpc.ot;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.threshold.MacKeys;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A vector of bits from each member, as one member has them. A linear map acts on each plane alone.
 *
 * @param values this member's own
 * @param tags M of its own, for each peer, with a plane for each bit of that peer's key
 * @param keys K of each peer's
 */
@SuppressWarnings("ArrayRecordComponent")
record TaggedBits(long[] values, List<Bits> tags, List<Bits> keys) implements Wipeable {
    /** Which keys the bits are under. */
    enum Kind {
        /** α. */
        SHORT(MacKeys.BIT_KEYS),
        /** α and Δ, so that each bit can choose in a transfer. */
        LONG(MacKeys.BIT_KEYS + VerifierKeys.DELTA_WORDS * Long.SIZE);

        private final int planes;

        Kind(int planes) {
            this.planes = planes;
        }

        int planes() {
            return planes;
        }
    }

    TaggedBits map(UnaryOperator<long[]> linear) {
        return new TaggedBits(
                linear.apply(values), each(tags, bits -> bits.map(linear)), each(keys, bits -> bits.map(linear)));
    }

    /** The same arrays, without Δ's planes. */
    TaggedBits underAlpha() {
        UnaryOperator<Bits> first = bits -> Bits.ofPlanes(Arrays.copyOf(bits.planes(), MacKeys.BIT_KEYS));
        return new TaggedBits(values, each(tags, first), each(keys, first));
    }

    @Override
    public void wipe() {
        Arrays.fill(values, 0);
        tags.forEach(Bits::wipe);
        keys.forEach(Bits::wipe);
    }

    private static List<Bits> each(List<Bits> byPeer, UnaryOperator<Bits> function) {
        return byPeer.stream().map(function).toList();
    }
}
