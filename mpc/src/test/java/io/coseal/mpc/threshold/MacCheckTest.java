package io.coseal.mpc.threshold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Span;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "active security", step by step. */
class MacCheckTest {
    private static final Committee TWO = Simulation.allOf(NodeSet.upTo(2));

    /** A cheater that has guessed all keys but one is left with just such an error. */
    @Test
    void everyMacKeyIsChecked() {
        IntStream.rangeClosed(1, MacKeys.BIT_KEYS)
                .forEach(plane -> assertFails((engine, error) -> {
                    Bits bits = engine.constant(new long[2]);
                    bits.planes()[plane][1] ^= error;
                    engine.open(Opening.MASKED, bits);
                }));
        IntStream.rangeClosed(1, MacKeys.RESIDUE_KEYS)
                .forEach(plane -> assertFails((engine, error) -> {
                    Shares values = engine.constant(new int[2]);
                    values.planes()[plane][1] = error;
                    engine.open(Opening.MASKED, values);
                }));
    }

    @Test
    void theMacKeysAreIndependentAndComeFromTheSeed() {
        List<MacKeys> keys = IntStream.range(0, 128)
                .mapToObj(i -> MacKeys.of(new byte[] {(byte) i}))
                .toList();
        List<int[]> bits = IntStream.rangeClosed(1, MacKeys.BIT_KEYS)
                .mapToObj(plane -> keys.stream()
                        .mapToInt(key -> (int) key.bitKey(plane) & 1)
                        .toArray())
                .toList();

        assertThat(Span.reduced(bits, 2)).hasSize(MacKeys.BIT_KEYS);
        assertThat(Span.reduced(keys.stream().map(MacKeys::residues).toList(), Field.Q))
                .hasSize(MacKeys.RESIDUE_KEYS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void liesThatAddUpToNothingDoNotCancel(boolean inOneOpening) {
        assertFails((engine, error) -> {
            Shares values = engine.constant(new int[2]);
            values.planes()[0][0] = error;
            values.planes()[0][1] = Field.subtract(0, error);
            (inOneOpening ? List.of(values) : List.of(values.part(0, 2), values.part(1, 2)))
                    .forEach(part -> engine.open(Opening.MASKED, part));
        });
        assertFails((engine, error) -> {
            Bits bits = engine.constant(new long[2]);
            Arrays.fill(bits.planes()[0], error);
            bits.split(inOneOpening ? 1 : 2).forEach(part -> engine.open(Opening.MASKED, part));
        });
    }

    @Test
    void aLieIsNotForgottenUnderLaterOpenings() {
        assertFails((engine, error) -> {
            engine.open(Opening.MASKED, wrongBit(engine, error));
            engine.open(Opening.MASKED, engine.constant(new long[1]));
        });
        assertFails((engine, error) -> {
            Shares values = engine.constant(new int[1]);
            values.planes()[0][0] = error;
            engine.open(Opening.MASKED, values);
            engine.open(Opening.MASKED, engine.constant(new int[1]));
        });
    }

    @ParameterizedTest
    @EnumSource(names = "MASKED", mode = EnumSource.Mode.EXCLUDE)
    void anUnmaskedOpeningWaitsForTheCheckOfEarlierOnesAndIsCheckedItself(Opening kind) {
        Outcome<Object> earlier = run((engine, error) -> {
            engine.open(Opening.MASKED, wrongBit(engine, error));
            engine.open(kind, engine.constant(new int[1]));
        });

        assertThat(earlier.failure()).hasMessage("a MAC check failed");
        assertThat(earlier.hasSent(kind)).isFalse();
        assertThat(run((engine, error) -> engine.open(kind, wrongBit(engine, error)))
                        .failure())
                .hasMessage("a MAC check failed");
    }

    @Test
    void noShareLeavesTheEngineBeforeAllOpeningsAreChecked() {
        assertThat(run((engine, error) -> {
                            engine.open(Opening.MASKED, wrongBit(engine, error));
                            engine.unload(engine.constant(new int[1]));
                        })
                        .failure())
                .hasMessage("a MAC check failed");
    }

    /** Loading a share has no MAC to check, so only the transcript covers it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void membersThatWereShownDifferentValuesRevealNoCheckValue(boolean loading) {
        Committee three = Simulation.allOf(NodeSet.upTo(3));
        AtomicBoolean pending = new AtomicBoolean(true);
        Wiretap.Tamper tamper =
                (index, to, message) -> to == 1 && message.topic() == Opening.MASKED && pending.getAndSet(false)
                        ? loading ? Wiretap.shift(message, 0) : Wiretap.flip(message, 0)
                        : message;

        assertThat(Simulation.withCheater(three.members(), 3, tamper, links -> {
                    Engine engine = three.group(links, Simulation.TASK).only(links);
                    Object first = loading
                            ? engine.load(new int[1])
                            : engine.open(Opening.MASKED, engine.constant(new long[1]));
                    engine.open(Opening.MASKED, engine.constant(new long[1]));
                    engine.settle();
                    return first;
                }))
                .noneMatch(outcome -> outcome.hasSent(Step.MAC_REVEAL))
                .anyMatch(outcome -> outcome.failure().getMessage().contains("shown different openings"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aCheckValueThatWasNotCommittedToIsRefused(int cheater) {
        Wiretap.Tamper tamper =
                (index, to, message) -> message.topic() == Step.MAC_REVEAL ? Wiretap.flip(message, 0) : message;

        assertThat(Simulation.withCheater(
                                TWO.members(),
                                cheater,
                                tamper,
                                links -> TWO.group(links, Simulation.TASK)
                                        .only(links)
                                        .coin())
                        .get(2 - cheater)
                        .failure())
                .hasMessage("node " + cheater + " revealed a check value that it had not committed to");
    }

    /** A copy of a check value on bits would cancel it. */
    @Test
    void aPeerCannotCopyAMembersCommitment() {
        MacCheck check = alone(new Mirror(1), new MacCheckLock());
        check.note(new byte[1]);

        assertThatThrownBy(check::run).hasMessageContaining("not committed to");
    }

    @Test
    void aCommitmentHidesItsCheckValue() {
        assertThat(sentInACheck(0).sent(Step.MAC_COMMITMENT).get(0))
                .isNotEqualTo(sentInACheck(0).sent(Step.MAC_COMMITMENT).get(0));
    }

    /** Under keys of zero, and MAC shares of 1, the check values are the coefficients themselves. */
    @Test
    void theCoefficientsAreIndependentAndChangeWithWhatWasOpened() {
        List<byte[]> values = Stream.of(0, 1)
                .map(opened -> sentInACheck(opened).sent(Step.MAC_REVEAL).get(0))
                .toList();

        assertThat(Arrays.copyOf(values.get(0), Ghash.BYTES)).isNotEqualTo(Arrays.copyOf(values.get(1), Ghash.BYTES));
        assertThat(values.stream()
                        .flatMapToInt(value -> Arrays.stream(Packing.residues(
                                Arrays.copyOfRange(value, Ghash.BYTES, value.length - LabelledHash.BYTES))))
                        .boxed())
                .hasSizeGreaterThanOrEqualTo(2 * 5 * MacKeys.RESIDUE_KEYS)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedCheckOrAClosedEngineEndsTheChecksOfEveryLane(boolean closed) {
        assertThat(Simulation.honest(TWO.members(), links -> {
                    EngineGroup group = TWO.group(links, Simulation.TASK);
                    Engine first = group.engine(links, "first");
                    Engine second = group.engine(links, "second");
                    if (closed) {
                        first.close();
                    } else {
                        assertThatThrownBy(() -> first.open(Opening.CHECK, wrongBit(first, links.self() - 1)))
                                .hasMessage("a MAC check failed");
                    }
                    return Internals.<MacCheckLock>read(second, "opener", "check", "checkLock");
                }))
                .allSatisfy(checkLock ->
                        assertThat(Internals.<Boolean>read(checkLock, "ended")).isTrue());
    }

    /** For the leader and for the other, with and without earlier openings to check. */
    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false", "2, true"})
    void noCheckStartsWithoutItsTurn(int turnless, boolean due) {
        Outcome<Integer> outcome = Simulation.withCheater(TWO.members(), 0, Wiretap.Tamper.NONE, links -> {
                    MacCheckLock checkLock = new MacCheckLock();
                    if (links.self() == turnless) {
                        checkLock.end();
                    }
                    MacCheck check = alone(links, checkLock);
                    if (due) {
                        check.note(new byte[1]);
                    }
                    return check.around(() -> 0);
                })
                .get(turnless - 1);

        assertThat(outcome.failure()).isInstanceOf(PeerLostException.class).hasMessage("the group has ended");
        assertThat(outcome.sent()).isEmpty();
    }

    /** Only a wait notices the interrupt. */
    @Test
    void aTurnThatIsTakenMakesTheNextWait() {
        MacCheckLock checkLock = new MacCheckLock();
        checkLock.take();

        Thread.currentThread().interrupt();
        Throwable ended = catchThrowable(checkLock::take);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(ended).hasMessage("the group has ended");
    }

    private static Mirror sentInACheck(int opened) {
        Mirror links = new Mirror(1);
        MacCheck check = alone(links, new MacCheckLock());
        check.note(
                new int[] {opened},
                Collections.nCopies(1 + MacKeys.RESIDUE_KEYS, new int[] {1}).toArray(int[][]::new));
        check.note(
                new long[] {opened},
                Collections.nCopies(1 + MacKeys.BIT_KEYS, new long[] {1}).toArray(long[][]::new));
        assertThatThrownBy(check::run).isInstanceOf(CheatingException.class);
        return links;
    }

    private static MacCheck alone(Links links, MacCheckLock checkLock) {
        return new MacCheck(
                new MessageRounds(links, TWO.members()),
                new MacKeys(0, new int[MacKeys.RESIDUE_KEYS]),
                checkLock,
                LabelledHash.of("lane"));
    }

    private static Bits wrongBit(Engine engine, int error) {
        Bits bits = engine.constant(new long[1]);
        bits.planes()[0][0] ^= error;
        return bits;
    }

    private static void assertFails(BiConsumer<Engine, Integer> openings) {
        assertThat(run(openings.andThen((engine, error) -> engine.settle())).failure())
                .hasMessage("a MAC check failed");
    }

    /** The error is 1 at node 2, and 0 at node 1, whose outcome this gives. */
    private static Outcome<Object> run(BiConsumer<Engine, Integer> party) {
        return Simulation.withCheater(TWO.members(), 0, Wiretap.Tamper.NONE, links -> {
                    party.accept(TWO.group(links, Simulation.TASK).only(links), links.self() - 1);
                    return (Object) true;
                })
                .get(0);
    }
}
