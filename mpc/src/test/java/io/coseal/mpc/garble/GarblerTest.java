package io.coseal.mpc.garble;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.testing.Uniformity;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

/** Tables hide Δ only while no two hashes share a key and a tweak. */
class GarblerTest {
    private static final byte[] CIRCUIT = {1};
    private static final long[] DELTA = {0x1234_5678_9abc_def1L, 0x0fed_cba9_8765_4321L};

    @Test
    void theHashIsThePapersUnderAKeyForEachChunk() throws GeneralSecurityException {
        long[] blocks = new Random(1).longs(2050).toArray();
        LabelHash hash = new LabelHash(CIRCUIT);
        Prg keys = new Prg(LabelledHash.of("label hash").with(CIRCUIT));
        Cipher aes = Cipher.getInstance("AES/ECB/NoPadding");

        for (int half = 0; half < 2; half++) {
            aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(Packing.bytes(keys.words(2)), "AES"));
            long[] once = Packing.words(aes.doFinal(Packing.bytes(blocks)));
            long[] tweaked = once.clone();
            for (int i = 0; i < tweaked.length; i += 2) {
                tweaked[i] ^= i + half;
            }
            hash.nextChunk();

            assertThat(hash.of(blocks, half))
                    .isEqualTo(WordArrays.xor(Packing.words(aes.doFinal(Packing.bytes(tweaked))), once));
        }
    }

    /** Every label here is zero. With one tweak for both, the two rows of x ∧ x would be equal. */
    @Test
    void gatesAndTranslationsOnTheSameLabelsRepeatNoRow() {
        List<long[]> tables = new ArrayList<>();
        Garbler garbler = new Garbler(DELTA, CIRCUIT, words -> tables.add(words.clone()));
        Bits x = garbler.constant(new long[2]);
        Bits bit = Bits.ofPlanes(new long[2]);

        for (int i = 0; i < 2; i++) {
            garbler.and(x, x);
            garbler.translate(x, bit, bit);
            garbler.translate(x, bit, bit);
        }

        assertThat(tables).hasSize(12);
        assertThat(Uniformity.repeats(tables.stream().flatMapToLong(Arrays::stream)))
                .isZero();
    }
}
