package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.testing.Internals;
import io.coseal.wire.Bytes;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaggerTest {
    private static final int WORDS = 2 * Tagger.BLOCK_WORDS + 3;

    private final long[] words = new Random(1).longs(WORDS).toArray();

    @Test
    void everyWordAndItsPlaceCount() {
        Stream<long[]> flipped = IntStream.range(0, WORDS).mapToObj(i -> {
            long[] other = words.clone();
            other[i] ^= 1L << i;
            return other;
        });
        long[] blocksSwapped = words.clone();
        System.arraycopy(words, 0, blocksSwapped, Tagger.BLOCK_WORDS, Tagger.BLOCK_WORDS);
        System.arraycopy(words, Tagger.BLOCK_WORDS, blocksSwapped, 0, Tagger.BLOCK_WORDS);

        assertThat(Stream.concat(flipped, Stream.of(words, blocksSwapped)).map(each -> Bytes.of(tagger().next(each))))
                .doesNotHaveDuplicates();
    }

    /** With no key, or a known one, a pair with a zero would hide its partner from NH. */
    @Test
    void aZeroDoesNotHideTheWordBesideIt() {
        assertThat(tagger().next(new long[] {0, 1})).isNotEqualTo(tagger().next(new long[] {0, 2}));
    }

    /** Each word is chosen to zero its factor in one pass, as a cheater that had guessed 64 bits of the key would. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void eitherPassAloneTellsTwoBlocksApart(int pass) {
        long guess = -Internals.<long[]>read(tagger(), "key")[pass];

        assertThat(tagger().next(new long[] {guess, 1})).isNotEqualTo(tagger().next(new long[] {guess, 2}));
    }

    @Test
    void bytesGetTheTagOfTheirWordsWhateverWasTaggedBefore() {
        Tagger one = tagger();
        Tagger other = tagger();
        one.next(words);
        other.next(new long[1]);

        assertThat(one.next(new byte[] {1, 2, 3})).isEqualTo(other.next(new long[] {0x030201}));
        assertThat(one.next(Packing.bytes(words))).isEqualTo(other.next(words));
    }

    @Test
    void noTagComesTwice() {
        Tagger tagger = tagger();

        assertThat(tagger.next(words)).isNotEqualTo(tagger.next(words));
    }

    private static Tagger tagger() {
        return new Tagger(LabelledHash.of("test"));
    }
}
