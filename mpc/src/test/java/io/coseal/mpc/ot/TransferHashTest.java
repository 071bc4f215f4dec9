package io.coseal.mpc.ot;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.testing.Uniformity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.junit.jupiter.api.Test;

class TransferHashTest {
    @Test
    void equalLabelsGiveDifferentPads() {
        Function<Integer, TransferHash> ofZeros = name -> new TransferHash(
                LabelledHash.of("name").with(name).digest(),
                Bits.ofPlanes(new long[TaggedBits.Kind.LONG.planes()][70]),
                70);

        assertThat(Uniformity.repeats(Stream.of(1, 2)
                        .flatMap(
                                name -> Arrays.stream(ofZeros.apply(name).bits().planes()))
                        .flatMapToLong(Arrays::stream)))
                .isZero();
        assertThat(Uniformity.repeats(
                        Arrays.stream(ofZeros.apply(1).residues().planes()).flatMapToLong(Uniformity::fingerprints)))
                .isZero();
    }

    @Test
    void aPadIsSha256OfTheWholeLabelThePositionAndTheName() {
        Random random = new Random(1);
        long[][] planes =
                Stream.generate(() -> random.longs(70).toArray()).limit(256).toArray(long[][]::new);
        long[] delta = random.longs(3).toArray();
        byte[] name = LabelledHash.of("name").digest();
        long[][] pads = new TransferHash(name, Bits.ofPlanes(planes).copy(), 70)
                .bits(delta)
                .planes();

        for (int position : new int[] {0, 63, 64 * 64 + 5, 70 * 64 - 1}) {
            ByteBuffer input = ByteBuffer.allocate(55).order(ByteOrder.LITTLE_ENDIAN);
            IntStream.range(0, 3)
                    .forEach(word -> input.putLong(column(planes, 64 + 64 * word, position) ^ delta[word]));
            SHA256Digest theirs = new SHA256Digest();
            theirs.update(input.putLong(position).put(name, 0, 23).array(), 0, 55);
            byte[] digest = new byte[32];
            theirs.doFinal(digest, 0);

            assertThat(column(pads, 1, position)).isEqualTo(Packing.words(digest)[0]);
            assertThat(column(pads, 0, position) & 1).isEqualTo(digest[8] & 1);
        }
    }

    private static long column(long[][] planes, int first, int position) {
        return IntStream.range(0, 64)
                .mapToLong(bit -> (planes[first + bit][position / 64] >>> position & 1) << bit)
                .sum();
    }
}
