package io.coseal.mpc.garble;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import java.nio.LongBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/**
 * H(x, i) = π(π(x) ⊕ i) ⊕ π(x), which is tweakable and circular correlation robust (Guo, Katz, Wang and Yu). π is AES
 * under a public key that changes with each chunk, so that work against one chunk is of no use against another.
 */
final class LabelHash {
    private static final int BUFFER_WORDS = 1024;

    private final Prg keys;
    private final Cipher aes;
    private final byte[] in = new byte[BUFFER_WORDS * Long.BYTES];
    private final byte[] out = new byte[in.length];
    private final LongBuffer inWords = Packing.view(in);
    private final LongBuffer outWords = Packing.view(out);
    private final long[] once = new long[BUFFER_WORDS];
    private final long[] twice = new long[BUFFER_WORDS];

    /** @param circuit names this one garbling */
    LabelHash(byte[] circuit) {
        keys = new Prg(LabelledHash.of("label hash").with(circuit));
        try {
            aes = Cipher.getInstance("AES/ECB/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the JDK has no AES", e);
        }
    }

    void nextChunk() {
        try {
            aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(Packing.bytes(keys.words(2)), "AES"));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Hashes each block. Its tweak is its place, and which half gate it is for. */
    long[] of(long[] blocks, int half) {
        long[] hashes = new long[blocks.length];
        for (int from = 0; from < blocks.length; from += BUFFER_WORDS) {
            int length = Math.min(BUFFER_WORDS, blocks.length - from);
            permute(blocks, from, length, once);
            for (int i = 0; i < length; i += 2) {
                twice[i] = once[i] ^ (from + i + half);
                twice[i + 1] = once[i + 1];
            }
            permute(twice, 0, length, twice);
            WordArrays.xorInto(twice, once);
            System.arraycopy(twice, 0, hashes, from, length);
        }
        return hashes;
    }

    private void permute(long[] source, int from, int length, long[] target) {
        inWords.put(0, source, from, length);
        try {
            aes.update(in, 0, length * Long.BYTES, out);
        } catch (ShortBufferException e) {
            throw new IllegalStateException(e);
        }
        outWords.get(0, target, 0, length);
    }
}
