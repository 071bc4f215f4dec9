package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.threshold.MacKeys;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Masks with one summand from each member, who proves that it is the same in both domains, and below q. This takes no AND gate. */
final class Masks {
    static final int MOST_WORDS = DualBits.MOST_WORDS / Field.BITS;

    /** q − 1 is ten ones and then 13 zeros. */
    private static final int LOW_BITS = 13;

    private static final int HIGH_BITS = Field.BITS - LOW_BITS;

    private Masks() {}

    /** @param own this member's summands, which are wiped */
    static Mask of(OtLane lane, int[] own) {
        int count = own.length;
        int words = count / Long.SIZE;
        try (WipeScope scratch = new WipeScope()) {
            long[][] slices = scratch.add(Bits.ofPlanes(WordArrays.slice(scratch.add(own), Field.BITS)))
                    .planes();
            DualBits r = scratch.add(
                    DualBits.authenticate(lane, scratch.add(WordArrays.join(slices)), TaggedBits.Kind.SHORT));

            // With f the number of zeros among the high bits and L the low bits' value, r < q exactly when f·w = L for
            // some w.
            TaggedResidues low = scratch.add(r.residues().composed(count, LOW_BITS));
            TaggedResidues ones =
                    scratch.add(r.residues().weightedSum(count, bit -> bit < LOW_BITS ? 0 : 1, Field.BITS));
            TaggedResidues f = scratch.add(constant(lane, count, HIGH_BITS).minus(ones));
            int[] w = scratch.add(IntStream.range(0, count)
                    .map(i -> Field.multiply(low.values()[i], Field.inverse(f.values()[i])))
                    .toArray());
            r.verify(lane, w, tagged -> List.of(new ProductProof.Claim(f, tagged, low)));

            List<SharedInts> summands = lane.rounds().members().ids().stream()
                    .map(member -> SharedInts.of(
                            scratch.add(lane.shares().ofMember(member, r.bits(), Field.BITS * words)), Field.BITS))
                    .toList();
            return new Mask(lane.shares().ofSum(scratch.add(r.residues().composed(count, Field.BITS))), summands);
        }
    }

    /** A public value has M = 0 and K = β·value. */
    private static TaggedResidues constant(OtLane lane, int count, int value) {
        return new TaggedResidues(
                Residues.filled(count, value),
                lane.rounds().forEachPeer(peer -> Shares.ofPlanes(new int[MacKeys.RESIDUE_KEYS][count])),
                lane.keys().stream()
                        .map(keys -> Shares.ofPlanes(Arrays.stream(keys.residues())
                                .mapToObj(beta -> Residues.filled(count, Field.multiply(beta, value)))
                                .toArray(int[][]::new)))
                        .toList());
    }
}
