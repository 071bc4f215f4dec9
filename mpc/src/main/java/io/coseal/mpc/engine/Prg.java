package io.coseal.mpc.engine;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.wire.Secret;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.IvParameterSpec;

/** A stream of pseudorandom values: AES-256 in counter mode. */
public final class Prg {
    /** Short calls keep the buffer in the first-level cache, and reach the JIT's AES intrinsic early. */
    private static final int CHUNK_BYTES = 8192;

    private static final byte[] ZEROS = new byte[CHUNK_BYTES];
    private static final SecureRandom SYSTEM = new SecureRandom();

    private final Cipher cipher;
    private final byte[] buffer;
    private final LongBuffer bufferAsWords;

    /** A seed must key one generator at each party, so bind it to its purpose. */
    public Prg(LabelledHash seed) {
        this(seed, new byte[CHUNK_BYTES]);
    }

    private Prg(LabelledHash seed, byte[] buffer) {
        this.buffer = buffer;
        bufferAsWords = Packing.view(buffer);
        try {
            cipher = Cipher.getInstance("AES/CTR/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the JDK has no AES-CTR", e);
        }
        rekey(seed.digest());
    }

    /** A stream that only this party knows. */
    public static Prg fresh() {
        try (Secret seed = Secret.random(LabelledHash.BYTES)) {
            return new Prg(LabelledHash.of("private stream").with(seed.bytes()));
        }
    }

    public static byte[] freshBytes(int count) {
        byte[] bytes = new byte[count];
        SYSTEM.nextBytes(bytes);
        return bytes;
    }

    /** Another stream that uses this one's buffer, so that thousands fit in the cache. All must stay on one thread. */
    public Prg sibling(LabelledHash seed) {
        return new Prg(seed, buffer);
    }

    public long[] words(int count) {
        long[] words = new long[count];
        fill(words);
        return words;
    }

    public void fill(long[] words) {
        for (int offset = 0; offset < words.length; offset += CHUNK_BYTES / Long.BYTES) {
            int count = Math.min(CHUNK_BYTES / Long.BYTES, words.length - offset);
            refill(count * Long.BYTES);
            bufferAsWords.get(0, words, offset, count);
        }
    }

    /** Adds the words that {@link #fill} would give, a cached chunk at a time. */
    public void xorInto(long[] words) {
        long[] chunk = new long[Math.min(CHUNK_BYTES / Long.BYTES, words.length)];
        for (int offset = 0; offset < words.length; offset += chunk.length) {
            int count = Math.min(chunk.length, words.length - offset);
            refill(count * Long.BYTES);
            bufferAsWords.get(0, chunk, 0, count);
            for (int i = 0; i < count; i++) {
                words[offset + i] ^= chunk[i];
            }
        }
        Arrays.fill(chunk, 0);
    }

    /** Exactly uniform mod q. The loop's length depends only on candidates that are thrown away. */
    public int[] residues(int count) {
        int[] residues = new int[count];
        IntBuffer candidates =
                ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        for (int filled = 0; filled < count; ) {
            int drawn = Math.min(CHUNK_BYTES / Integer.BYTES, count - filled);
            refill(drawn * Integer.BYTES);
            candidates.get(0, residues, filled, drawn);
            for (int i = filled, end = filled + drawn; i < end; i++) {
                int candidate = residues[i] & (1 << Field.BITS) - 1;
                residues[filled] = candidate;
                filled += (candidate - Field.Q) >>> 31;
            }
        }
        return residues;
    }

    public void fill(int[] values) {
        IntBuffer view = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
        for (int offset = 0; offset < values.length; offset += CHUNK_BYTES / Integer.BYTES) {
            int count = Math.min(CHUNK_BYTES / Integer.BYTES, values.length - offset);
            refill(count * Integer.BYTES);
            view.get(0, values, offset, count);
        }
    }

    /** Exactly uniform on [0, bound), for public values. */
    public int below(int bound) {
        while (true) {
            long candidate = words(1)[0] & (1L << BitPacking.bitLength(bound)) - 1;
            if (candidate < bound) {
                return (int) candidate;
            }
        }
    }

    /** Overwrites the key with one that nobody shares, so that later use cannot yield a known stream. */
    public void wipe() {
        rekey(freshBytes(LabelledHash.BYTES));
        Arrays.fill(buffer, (byte) 0);
    }

    private void rekey(byte[] key) {
        try (Secret secret = Secret.wrap(key)) {
            cipher.init(Cipher.ENCRYPT_MODE, secret.asKey("AES"), new IvParameterSpec(new byte[16]));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the JDK has no AES-256", e);
        }
    }

    private void refill(int bytes) {
        try {
            cipher.update(ZEROS, 0, bytes, buffer);
        } catch (ShortBufferException e) {
            throw new IllegalStateException(e);
        }
    }
}
