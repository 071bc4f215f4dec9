package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.threshold.MacKeys;
import java.nio.ByteBuffer;
import java.util.List;

/** As {@link BitAuthenticator}, for values mod q. Each digit δ of a β gives K = M + δ·x, and is checked by itself. */
record ResidueAuthenticator(PairwiseRounds rounds, List<PeerStreams> peers, TagOpener opener, Prg random) {
    /** A message then takes 3.5 MB. */
    static final int MOST_VALUES = 1 << 16;

    /** Two vectors have the same check values with q^-4, and there are 153 pairs of digits: 2^-84. */
    private static final int PADS = 4;

    /** A multiple of q that no Σ l·g[l] reaches. */
    private static final int OFFSET = 120 * Field.Q;

    TaggedResidues authenticate(int[] values) {
        int[] x = org.bouncycastle.util.Arrays.concatenate(values, random.residues(PADS));
        List<Shares> tags = rounds.forEachPeer(peer -> byDigit(x.length));
        List<byte[]> corrections = rounds.swap(
                Step.CORRECTIONS,
                peer -> hold(peers.get(peer), x, tags.get(peer).planes()));
        List<Shares> keys = rounds.forEachPeer(peer -> verify(peers.get(peer), corrections.get(peer), x.length));
        try (WipeScope scratch = new WipeScope()) {
            TaggedResidues digits = scratch.add(new TaggedResidues(x, tags, keys));
            opener.open(
                    "check values mod q",
                    digits.map(Residues.paddedCombinations(x.length, PADS, rounds.coin())),
                    VerifierKeys::residueDigit);
            return new TaggedResidues(values, byKey(tags, values.length), byKey(keys, values.length));
        }
    }

    /** Fills in M = −Σ l·g[l], and gives c = x − Σ g[l] for each digit. */
    private static byte[] hold(PeerStreams peer, int[] x, int[][] tags) {
        ByteBuffer corrections = ByteBuffer.allocate(tags.length * x.length * Packing.RESIDUE_BYTES);
        int[] sum = new int[x.length];
        int[] zeros = new int[x.length];
        for (int digit = 0; digit < tags.length; digit++) {
            peer.holding().get(VerifierKeys.BIT_DIGITS + digit).sums(sum, tags[digit]);
            subtractFrom(x, sum);
            corrections.put(Packing.bytes(sum));
            subtractFrom(zeros, tags[digit]);
        }
        return corrections.array();
    }

    /** K = δ·(c + Σ g[l]) − Σ l·g[l], from which stream δ drops out. */
    private static Shares verify(PeerStreams peer, byte[] corrections, int count) {
        Shares keys = byDigit(count);
        int[] sum = new int[count];

        for (int digit = 0; digit < VerifierKeys.RESIDUE_DIGITS; digit++) {
            int[] key = keys.planes()[digit];
            peer.verifying().get(VerifierKeys.BIT_DIGITS + digit).sums(sum, key);
            int[] correction = Packing.residues(ByteArrays.part(corrections, digit, count * Packing.RESIDUE_BYTES));
            timesDigit(sum, correction, peer.keys().residueDigit(digit));
            subtractFrom(sum, key);
        }
        return keys;
    }

    /** Adds up each β's digits, with weights 16^d, and drops the pads. */
    private static List<Shares> byKey(List<Shares> byPeer, int count) {
        return byPeer.stream()
                .map(digits -> {
                    int[][] sums = new int[MacKeys.RESIDUE_KEYS][count];
                    for (int digit = VerifierKeys.RESIDUE_DIGITS - 1; digit >= 0; digit--) {
                        shiftIn(sums[digit / VerifierKeys.DIGITS_OF_A_RESIDUE], digits.planes()[digit]);
                    }
                    return Shares.ofPlanes(sums);
                })
                .toList();
    }

    private static Shares byDigit(int count) {
        return Shares.ofPlanes(new int[VerifierKeys.RESIDUE_DIGITS][count]);
    }

    /** Sets y to x − y mod q, for x below 16·q and y below 120·q. */
    private static void subtractFrom(int[] x, int[] y) {
        for (int i = 0; i < y.length; i++) {
            y[i] = Field.reduceInt(x[i] + OFFSET - y[i]);
        }
    }

    private static void timesDigit(int[] sum, int[] correction, int digit) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] = Field.reduceInt(sum[i] + correction[i]) * digit;
        }
    }

    private static void shiftIn(int[] sum, int[] next) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] = Field.reduceInt((sum[i] << SeedTree.LEVELS) + next[i]);
        }
    }
}
