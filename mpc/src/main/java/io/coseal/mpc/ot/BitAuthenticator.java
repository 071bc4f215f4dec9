package io.coseal.mpc.ot;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Step;
import java.nio.LongBuffer;
import java.util.List;

/**
 * Tags each member's bits towards each peer: Roy's SoftSpokenOT, with a repetition code over the key's digits. A holder that puts other bits
 * under some digits passes the check only by guessing those digits, after which its bits are as good as the same.
 */
record BitAuthenticator(PairwiseRounds rounds, List<PeerStreams> peers, TagOpener opener, Prg random) {
    /** With all of a long bit's digits, a message then takes 2 MB. */
    static final int MOST_WORDS = 1 << 12;

    /** Of GHASH. */
    private static final int BLOCK_WORDS = 2;

    /** The result is longer than the bits, by a pad that the check has used up. */
    TaggedBits authenticate(long[] bits, TaggedBits.Kind kind) {
        long[] x = random.words((bits.length + 2 * BLOCK_WORDS - 1) / BLOCK_WORDS * BLOCK_WORDS);
        System.arraycopy(bits, 0, x, 0, bits.length);
        List<Bits> tags = rounds.forEachPeer(peer -> Bits.ofPlanes(new long[kind.planes()][]));
        List<byte[]> corrections = rounds.swap(
                Step.CORRECTIONS,
                peer -> hold(peers.get(peer), x, tags.get(peer).planes()));
        List<Bits> keys = rounds.forEachPeer(peer -> verify(peers.get(peer), corrections.get(peer), kind, x.length));
        TaggedBits tagged = new TaggedBits(x, tags, keys);
        // One check covers α and Δ. With other bits under each, a holder could make a wrong triple with a valid MAC.
        opener.open("check values of bits", tagged.map(Ghash.compression(rounds.coin(), x.length)));
        return tagged;
    }

    /** Fills in M, and gives c = x ⊕ g[0] ⊕ … ⊕ g[15] for each digit. */
    private static byte[] hold(PeerStreams peer, long[] x, long[][] tags) {
        int digits = tags.length / SeedTree.LEVELS;
        byte[] corrections = new byte[digits * x.length * Long.BYTES];
        LongBuffer view = Packing.view(corrections);
        long[] sum = new long[x.length];
        long[][] scratch = WordArrays.zeros(SeedTree.LEVELS, x.length);
        for (int digit = 0; digit < digits; digit++) {
            peer.holding().get(digit).sums(sum, newPlanes(digit, tags, x.length), scratch);
            WordArrays.xorInto(sum, x);
            view.put(sum);
        }
        return corrections;
    }

    /** Plane p of K is the holder's sum for M, and where δ has bit p set, the sum of all streams and c too. Stream δ drops out either way. */
    private static Bits verify(PeerStreams peer, byte[] corrections, TaggedBits.Kind kind, int words) {
        long[][] keys = new long[kind.planes()][];
        LongBuffer view = Packing.view(corrections);
        long[] sum = new long[words];
        long[] correction = new long[words];
        long[][] scratch = WordArrays.zeros(SeedTree.LEVELS, words);
        for (int digit = 0; digit < keys.length / SeedTree.LEVELS; digit++) {
            peer.verifying().get(digit).sums(sum, newPlanes(digit, keys, words), scratch);
            view.get(correction);
            WordArrays.xorInto(sum, correction);
            for (int plane = digit * SeedTree.LEVELS; plane < (digit + 1) * SeedTree.LEVELS; plane++) {
                WordArrays.xorMasked(keys[plane], keys[plane], sum, peer.keys().bit(plane));
            }
        }
        return Bits.ofPlanes(keys);
    }

    /** Made only now, so that they are in the cache. */
    private static long[][] newPlanes(int digit, long[][] all, int words) {
        long[][] planes = WordArrays.zeros(SeedTree.LEVELS, words);
        System.arraycopy(planes, 0, all, digit * SeedTree.LEVELS, planes.length);
        return planes;
    }
}
