package io.coseal.mpc.ot;

import io.coseal.core.BitPacking;
import io.coseal.core.WipeScope;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Each member's own bits, tagged both as bits and as values mod q. Their last word is pads.
 *
 * <p>A member shows that 64 random subsets have the same parity in both domains, and that all its values mod q are bits. No count of ones can
 * reach q, so the parities mod q are those of integers. A bit that differs then passes with 2^-64.
 */
record DualBits(TaggedBits bits, TaggedResidues residues) implements Wipeable {
    /** With the pads, as many as are authenticated at once. */
    static final int MOST_WORDS = ResidueAuthenticator.MOST_VALUES / Long.SIZE - 1;

    /** Enough for half of any count. */
    private static final int HALF_BITS = BitPacking.bitLength(ResidueAuthenticator.MOST_VALUES / 2);

    private static final int HALVES = HALF_BITS * RandomSubsets.COUNT;

    /** They must not be used before {@link #verify} has returned. */
    static DualBits authenticate(OtLane lane, long[] own, TaggedBits.Kind kind) {
        try (WipeScope scratch = new WipeScope()) {
            long[] padded = scratch.add(lane.random().words(own.length + 1));
            System.arraycopy(own, 0, padded, 0, own.length);
            return new DualBits(
                    lane.authenticate(padded, kind), lane.authenticate(WordArrays.unslice(new long[][] {padded})));
        }
    }

    /**
     * @param witnesses further values of this member's, to be authenticated
     * @param more further claims, on those and on these bits
     */
    void verify(OtLane lane, int[] witnesses, Function<TaggedResidues, List<ProductProof.Claim>> more) {
        PairwiseRounds rounds = lane.rounds();
        RandomSubsets subsets = new RandomSubsets(rounds.coinStream(), residues.values().length / Long.SIZE);
        try (WipeScope scratch = new WipeScope()) {
            TaggedResidues counts = scratch.add(residues.map(subsets::sums));
            int pads = ProductProof.padsNeeded(rounds);
            TaggedResidues added = scratch.add(lane.authenticate(org.bouncycastle.util.Arrays.concatenate(
                    org.bouncycastle.util.Arrays.concatenate(bitsOfHalves(counts.values()), witnesses),
                    lane.random().residues(pads))));
            TaggedResidues halves = scratch.add(added.slice(0, HALVES));
            requireSame(
                    lane,
                    bits.underAlpha().map(subsets::parities),
                    counts.minus(halves.weightedSum(RandomSubsets.COUNT, bit -> 2 << bit, HALF_BITS)));

            List<ProductProof.Claim> claims =
                    new ArrayList<>(more.apply(scratch.add(added.slice(HALVES, witnesses.length))));
            claims.add(new ProductProof.Claim(residues, residues, residues));
            claims.add(new ProductProof.Claim(halves, halves, halves));
            ProductProof.run(lane, claims, scratch.add(added.slice(HALVES + witnesses.length, pads)));
        }
    }

    @Override
    public void wipe() {
        bits.wipe();
        residues.wipe();
    }

    /** Of each ⌊S/2⌋, slice by slice. */
    private static int[] bitsOfHalves(int[] counts) {
        return IntStream.range(0, HALVES)
                .map(i -> counts[i % counts.length] >> (1 + i / counts.length) & 1)
                .toArray();
    }

    /** @param remainders each S − 2·⌊S/2⌋ */
    private static void requireSame(OtLane lane, TaggedBits parities, TaggedResidues remainders) {
        TagOpener opener = new TagOpener(lane.rounds(), lane.keys());
        List<long[]> ofBits = opener.open("parities of bits", parities);
        List<int[]> ofResidues = opener.open("parities mod q", remainders, (keys, plane) -> keys.residues()[plane]);
        for (int peer = 0; peer < ofBits.size(); peer++) {
            if (!Arrays.equals(WordArrays.unslice(new long[][] {ofBits.get(peer)}), ofResidues.get(peer))) {
                throw lane.rounds().cheated(peer, "has bits that differ between the two domains");
            }
        }
    }
}
