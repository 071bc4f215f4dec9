package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.threshold.MacKeys;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * As {@link BitAuthenticator}, for values mod q. Each digit δ of a β gives K = M + δ·x, and is checked by itself.
 *
 * <p>The holder names the places at which all 16 streams are below q, and both use only those. If the verifier threw candidates away itself, its
 * timing would show which stream it lacks. A holder that names other places harms only its own privacy.
 */
record ResidueAuthenticator(PairwiseRounds rounds, List<PeerStreams> peers, TagOpener opener, Prg random) {
    /** A message then takes 3.7 MB. */
    static final int MOST_VALUES = 1 << 16;

    /** Two vectors have the same check values with q^-4, and among four peers there are 2,556 pairs of digits: 2^-80. */
    private static final int PADS = 4;

    /** A multiple of q that no Σ l·g[l] reaches. */
    private static final int OFFSET = 128 * Field.Q;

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

    /** Fills in M = −Σ l·g[l]. For each digit it gives the places, and c = x − Σ g[l]. */
    private static byte[] hold(PeerStreams peer, int[] x, int[][] tags) {
        ByteBuffer message =
                ByteBuffer.allocate(tags.length * (drawnFor(x.length) / Byte.SIZE + x.length * Packing.RESIDUE_BYTES));
        LeafStreams.Sums sums = new LeafStreams.Sums(drawnFor(x.length));
        int[] places = new int[x.length];
        int[] sum = new int[x.length];
        int[] zeros = new int[x.length];
        for (int digit = 0; digit < tags.length; digit++) {
            peer.holding().get(VerifierKeys.BIT_DIGITS + digit).sums(sums);
            long[] usable = usable(sums.tooLarge());
            findPlaces(usable, places);
            subtractFrom(x, gather(sums.plain(), places, sum));
            subtractFrom(zeros, gather(sums.weighted(), places, tags[digit]));
            message.put(Packing.bytes(usable)).put(Packing.bytes(sum));
        }
        sums.wipe();
        return message.array();
    }

    /** K = δ·(c + Σ g[l]) − Σ l·g[l], from which stream δ drops out. */
    private static Shares verify(PeerStreams peer, byte[] message, int count) {
        Shares keys = byDigit(count);
        ByteBuffer parts = ByteBuffer.wrap(message);
        byte[] usable = new byte[drawnFor(count) / Byte.SIZE];
        byte[] correction = new byte[count * Packing.RESIDUE_BYTES];
        LeafStreams.Sums sums = new LeafStreams.Sums(drawnFor(count));
        int[] places = new int[count];
        int[] sum = new int[count];
        for (int digit = 0; digit < VerifierKeys.RESIDUE_DIGITS; digit++) {
            parts.get(usable).get(correction);
            findPlaces(Packing.words(usable), places);
            peer.verifying().get(VerifierKeys.BIT_DIGITS + digit).sums(sums);
            timesDigit(
                    gather(sums.plain(), places, sum),
                    Packing.residues(correction),
                    peer.keys().residueDigit(digit));
            subtractFrom(sum, gather(sums.weighted(), places, keys.planes()[digit]));
        }
        sums.wipe();
        Arrays.fill(sum, 0);
        return keys;
    }

    /** Whole words of places. One in 64 is lost, so too few are left with under 2^-128. */
    static int drawnFor(int count) {
        return (count + count / 32) / Long.SIZE * Long.SIZE + 3 * Long.SIZE;
    }

    private static long[] usable(int[] tooLarge) {
        long[] words = new long[tooLarge.length / Long.SIZE];
        for (int word = 0; word < words.length; word++) {
            long bits = 0;
            for (int i = 0; i < Long.SIZE; i++) {
                bits |= (long) (~tooLarge[word * Long.SIZE + i] >>> 31) << i;
            }
            words[word] = bits;
        }
        return words;
    }

    /** Fills in the first places whose bit is set. */
    private static void findPlaces(long[] usable, int[] places) {
        int found = 0;
        for (int word = 0; word < usable.length; word++) {
            for (long rest = usable[word]; rest != 0 && found < places.length; rest &= rest - 1) {
                places[found++] = word * Long.SIZE + Long.numberOfTrailingZeros(rest);
            }
        }
        if (found < places.length) {
            throw new CheatingException("a node named too few places in its streams mod q");
        }
    }

    private static int[] gather(int[] values, int[] places, int[] target) {
        for (int i = 0; i < target.length; i++) {
            target[i] = values[places[i]];
        }
        return target;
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

    /** Sets y to x − y mod q, for x below 16·q and y below 128·q. */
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
