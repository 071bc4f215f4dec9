package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only sets of more than seven do: kings, dealt randomness and checked masks. */
class LargeSetTest {
    private static final NodeSet NINE = NodeSet.upTo(9);

    @ParameterizedTest
    @ValueSource(ints = {3, 7, 15, 31, 63})
    void everyElementOfTheBinaryFieldHasOneInverse(int size) {
        BinaryField field = BinaryField.of(NodeSet.upTo(size));
        assertThat(IntStream.rangeClosed(1, size))
                .allMatch(a -> IntStream.rangeClosed(1, size)
                                .filter(b -> field.multiply(a, b) == 1)
                                .count()
                        == 1);
    }

    @Test
    void whatAPartySendsInAnOpeningDoesNotGrowWithTheSet() {
        for (int size : List.of(9, 33)) {
            List<Wiretap.Sent> sent = run(
                            NodeSet.upTo(size),
                            0,
                            Wiretap.Tamper.NONE,
                            engine -> engine.open(Opening.MASKED, engine.randomShares(8500)))
                    .get(0)
                    .sent();
            assertThat(sent.stream()
                            .filter(message -> message.topic() == Opening.MASKED)
                            .mapToInt(Wiretap.Sent::length)
                            .sum())
                    .isBetween(3 * 8500 * 3, 4 * 8500 * 3);
        }
    }

    /** The first eight messages go to the kings, and the next eight announce. */
    @ParameterizedTest
    @ValueSource(ints = {1, 5, 9})
    void aLieInEitherRoundOfAnOpeningIsCaughtByItsReceiver(int cheater) {
        for (int target : List.of(0, 7, 8, 15)) {
            AtomicInteger count = new AtomicInteger();
            AtomicInteger victim = new AtomicInteger();
            Wiretap.Tamper tamper = (index, to, message) -> {
                if (message.topic() != Opening.MASKED || count.getAndIncrement() != target) {
                    return message;
                }
                victim.set(to);
                return Wiretap.flip(message, 0);
            };
            List<Simulation.Outcome<Object>> outcomes =
                    run(NINE, cheater, tamper, engine -> engine.open(Opening.MASKED, engine.randomBits(3)));
            assertThat(outcomes.get(victim.get() - 1).failure()).hasMessageContaining("one polynomial");
        }
    }

    /** Whichever t members deal zeros, no result is constant. A mixer that lost an honest deal would fail this. */
    @Test
    void anyFiveDealsOfNineDetermineAllFiveResults() {
        BinaryField field = BinaryField.of(NINE);
        Interpolation<long[][]> mixer = Interpolation.ofParity(field, NINE);
        for (NodeSet honest : NINE.subsets(5)) {
            // Lane i carries the i-th unit vector of the honest deals, so the results are the map's matrix.
            List<long[][]> dealt = NINE.ids().stream().map(id -> field.zeros(1)).toList();
            IntStream.range(0, 20).forEach(i -> dealt.get(honest.get(i / 4) - 1)[i % 4][0] = 1L << i);
            mixer.addTransposed(dealt.subList(0, 5), dealt.subList(5, 9));
            assertThat(rank(dealt.subList(0, 5).stream()
                            .flatMap(Arrays::stream)
                            .mapToLong(plane -> plane[0])
                            .toArray()))
                    .isEqualTo(20);
        }
    }

    /** Node 2 deals the element x in place of a bit, on a proper polynomial, so every opening is consistent. */
    @Test
    void aConsistentDealOfSomethingOtherThanBitsIsCaught() {
        BinaryField field = BinaryField.of(NINE);
        Function<NodeSet, LabelledHash> seeds = pair -> LabelledHash.of("test").with(pair);
        List<Simulation.Outcome<Object>> outcomes = Simulation.withCheater(NINE, 0, Wiretap.Tamper.NONE, links -> {
            MessageRounds rounds = new MessageRounds(links, NINE);
            long[][] secret = {{0}, {links.self() == 2 ? 1 : 0}};
            List<long[][]> dealt = new InputSharing<>(rounds, field, seeds).from(NINE, 1, () -> secret);
            RandomnessExtraction extraction = new RandomnessExtraction(null, rounds, field, seeds, new byte[1]);
            extraction.requireBits(Bits.ofPlanes(dealt.get(0)), extraction.bits(2));
            extraction.requireBits(Bits.ofPlanes(dealt.get(1)), extraction.bits(2));
            return dealt;
        });
        assertThat(outcomes)
                .allSatisfy(outcome ->
                        assertThat(outcome.failure()).hasMessage("a dealer shared something other than bits"));
    }

    @Test
    void aWrongSummandOfAMaskIsCaught() {
        AtomicBoolean pending = new AtomicBoolean(true);
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Step.DEAL && pending.getAndSet(false) ? Wiretap.flip(message, 24 * 100) : message;
        assertThat(run(NINE, 2, tamper, engine -> engine.mask(1)))
                .anyMatch(outcome -> outcome.failure() instanceof CheatingException)
                .allMatch(outcome -> outcome.result() == null);
    }

    @Test
    void choicesAmongManyLeaveOutEachMemberEarly() {
        NodeSet many = NodeSet.upTo(45);
        List<NodeSet> choices = many.choices(32);
        assertThat(choices)
                .hasSizeLessThan(100)
                .allMatch(set -> set.size() == 32)
                .startsWith(many.first(32));
        assertThat(many).allMatch(id -> choices.subList(0, 4).stream().anyMatch(set -> !set.contains(id)));
    }

    private static List<Simulation.Outcome<Object>> run(
            NodeSet members, int cheater, Wiretap.Tamper tamper, Function<Engine, Object> party) {
        return Simulation.withCheater(
                members, cheater, tamper, links -> party.apply(MajorityEngine.start(links, members, Simulation.TASK)));
    }

    private static int rank(long[] rows) {
        int rank = 0;
        for (int i = 0; i < rows.length; i++) {
            long pivot = Long.lowestOneBit(rows[i]);
            rank += pivot == 0 ? 0 : 1;
            for (int j = i + 1; j < rows.length; j++) {
                rows[j] ^= (rows[j] & pivot) == 0 ? 0 : rows[i];
            }
        }
        return rank;
    }
}
