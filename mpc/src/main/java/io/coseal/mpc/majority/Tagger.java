package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * A sequence of tags under a key that two members hold. As in UMAC (Black, Halevi, Krawczyk, Krovetz and Rogaway), two passes of NH first
 * shrink each block to four words, which is three times as fast as AES-GCM alone. Two blocks of one length collide with 2^-122 at most.
 */
final class Tagger {
    static final int BLOCK_WORDS = 512;

    private static final int DIGEST_WORDS = 4;

    /** The second pass uses it from one pair further on. */
    private final long[] key;

    private final long[] block = new long[BLOCK_WORDS];
    private final Ghash outer;

    Tagger(LabelledHash seed) {
        Prg keys = new Prg(seed);
        key = keys.words(BLOCK_WORDS + 2);
        outer = new Ghash(Packing.bytes(keys.words(LabelledHash.BYTES / Long.BYTES)));
        keys.wipe();
    }

    /** Both members must know the length beforehand, since the tag does not cover it. */
    byte[] next(long[] words) {
        return next(LongBuffer.wrap(words));
    }

    /** The same as for the words that they encode, with zeros to fill the last. */
    byte[] next(byte[] bytes) {
        int spare = -bytes.length & (Long.BYTES - 1);
        return next(Packing.view(spare == 0 ? bytes : Arrays.copyOf(bytes, bytes.length + spare)));
    }

    void wipe() {
        Arrays.fill(key, 0);
        Arrays.fill(block, 0);
    }

    private byte[] next(LongBuffer words) {
        long[] digests = new long[DIGEST_WORDS * ((words.remaining() + BLOCK_WORDS - 1) / BLOCK_WORDS)];
        for (int at = 0; words.hasRemaining(); at += DIGEST_WORDS) {
            int count = Math.min(BLOCK_WORDS, words.remaining());
            block[(count - 1) | 1] = 0;
            words.get(block, 0, count);
            digest(block, count, key, digests, at);
        }
        return outer.next(digests);
    }

    /** The products are signed, and their halves are summed with no carry between them. That leaves 2^-61 of a pass's 2^-64. */
    private static void digest(long[] block, int count, long[] key, long[] digests, int at) {
        long low = 0;
        long high = 0;
        long secondLow = 0;
        long secondHigh = 0;
        for (int i = 0; i < count; i += 2) {
            long x = block[i] + key[i];
            long y = block[i + 1] + key[i + 1];
            low += x * y;
            high += Math.multiplyHigh(x, y);
            x = block[i] + key[i + 2];
            y = block[i + 1] + key[i + 3];
            secondLow += x * y;
            secondHigh += Math.multiplyHigh(x, y);
        }
        digests[at] = low;
        digests[at + 1] = high;
        digests[at + 2] = secondLow;
        digests[at + 3] = secondHigh;
    }
}
