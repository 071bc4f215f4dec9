package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks within an opening. */
class OpeningCheckTest {
    private static final Committee FIVE = Coalition.majority(5);

    @ParameterizedTest
    @CsvSource({"3, 1", "5, 1", "7, 1", "9, 2"})
    void aLieFromAnyPeerIsCaughtInTheRoundThatItComes(int size, int rounds) {
        for (int cheater = 2; cheater <= size; cheater++) {
            for (int round = 0; round < rounds; round++) {
                boolean bits = (cheater + round) % 2 == 0;
                for (boolean asBits : size == 9 ? List.of(bits) : List.of(true, false)) {
                    Outcome<Object> victim = lieToNode1(
                            Coalition.majority(size),
                            cheater,
                            round,
                            0,
                            engine -> asBits
                                    ? engine.open(Opening.MASKED, engine.constant(new long[5]))
                                    : engine.open(Opening.MASKED, engine.constant(new int[5])));

                    assertThat(victim.failure()).isInstanceOf(CheatingException.class);
                    assertThat(victim.sent())
                            .filteredOn(sent -> sent.topic() == Opening.MASKED)
                            .hasSize((round + 1) * (size - 1));
                }
            }
        }
    }

    /** A part for a king, a king's sum, the key of the hash, and each of its two planes. */
    @ParameterizedTest
    @CsvSource({"0, 7", "1, 7", "2, 7", "2, 256", "2, 384"})
    void aLieInAnyPartOfALongOpeningIsCaught(int round, int bit) {
        assertThat(lieToNode1(FIVE, 5, round, bit, engine -> engine.open(Opening.MASKED, engine.randomBits(300)))
                        .failure())
                .isInstanceOf(CheatingException.class);
    }

    /** A cheater that knew the key in advance could announce an error that hashes to zero. */
    @Test
    void theKeyOfALongOpeningHashesWhatEveryKingAnnouncedAndNeverRepeats() {
        List<Bytes> keys = IntStream.range(0, 6)
                .mapToObj(king -> View.of(FIVE.members(), links -> {
                            Engine engine = Coalition.engine(links, FIVE, holders -> false);
                            long[] words = new long[300];
                            Arrays.fill(words, 60 * king, Math.min(300, 60 * king + 1), 1);
                            engine.open(Opening.MASKED, engine.constant(words));
                            return engine.open(Opening.MASKED, engine.constant(words));
                        })
                        .get(0)
                        .bodies(2, Opening.MASKED))
                .flatMap(bodies -> Stream.of(bodies.get(2), bodies.get(5)))
                .map(body -> Bytes.of(Arrays.copyOf(body, LabelledHash.BYTES)))
                .toList();

        assertThat(keys).hasSize(12).doesNotHaveDuplicates();
    }

    @Test
    void aThirdNodeCannotComputeTheTagsBetweenTwoOthers() {
        Coalition third = new Coalition(Coalition.majority(3), NodeSet.of(3));
        Supplier<byte[]> tag = () -> View.of(third.set().members(), links -> {
                    Engine engine = third.engine(links);
                    return engine.open(Opening.MASKED, engine.constant(new int[1]));
                })
                .get(1)
                .bodies(1, Opening.MASKED)
                .get(0);

        assertThat(tag.get()).hasSize(Ghash.BYTES).isNotEqualTo(tag.get());
    }

    private static Outcome<Object> lieToNode1(
            Committee set, int cheater, int round, int bit, Function<Engine, Object> opening) {
        AtomicInteger count = new AtomicInteger();
        Wiretap.Tamper tamper =
                (index, to, message) -> to == 1 && message.topic() == Opening.MASKED && count.getAndIncrement() == round
                        ? Wiretap.flip(message, bit)
                        : message;
        return Simulation.withCheater(
                        set.members(),
                        cheater,
                        tamper,
                        links -> opening.apply(set.group(links, Simulation.TASK).only(links)))
                .get(0);
    }
}
