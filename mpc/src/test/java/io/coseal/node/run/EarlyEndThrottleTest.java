package io.coseal.node.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.node.Lab;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "active security": tries are counted. */
class EarlyEndThrottleTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final List<Integer> FOUR = List.of(1, 2, 3, 4);
    private static final RunSubject SUBJECT = new RunSubject("key", THREE, TrustModel.MAJORITY);
    private static final Duration YEAR = Duration.ofDays(366);

    @TempDir
    Path folder;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    /** Node 3 goes before its share of the coin has left, by when it has the others' shares. */
    @ParameterizedTest
    @CsvSource({"MAJORITY, 1, COIN", "THRESHOLD, 2, MAC_REVEAL"})
    void aNodeThatLeavesDuringACheckIsLoggedCountedAndSlowedDown(TrustModel trust, int tolerance, String check) {
        try (Lab lab = new Lab(folder)) {
            KeyRecord key = Lab.recordOf(
                    lab.create("key", Lab.spec(KeySpec.Purpose.RAW, trust, tolerance), THREE, Optional.empty())
                            .key());
            Set<Integer> others = ConcurrentHashMap.newKeySet();
            Lab.Fault leaving = (from, index, message) -> {
                boolean inCheck = message.topic().toString().equals(check);
                if (inCheck && from == 3) {
                    Lab.await(() -> others.size() == 2);
                    throw new PeerLostException("it leaves");
                }
                if (inCheck) {
                    others.add(from);
                }
                return List.of(message);
            };

            assertThat(lab.signs(key, THREE, leaving)).isFalse();

            for (int honest : List.of(1, 2)) {
                lab.restart(honest);
                assertThat(lab.health(honest).incidents())
                        .contains(new Incidents(List.of(), List.of(new Incidents.EarlyEnds(THREE, trust, 1))));
                assertThat(lab.contentsOf(honest)).contains("a run of nodes 1, 2, 3 ended early");
            }
            assertThat(lab.signs(key, THREE)).isTrue();
        }
    }

    @Test
    void aSetThatHasEndedManyRunsEarlyWaitsWhileOthersSign() {
        try (Lab lab = new Lab(folder)) {
            KeyRecord key = Lab.recordOf(
                    lab.create("key", Lab.SPEC, FOUR, Optional.empty()).key());
            assertThat(lab.health(1).incidents()).contains(Incidents.NONE);
            now = Instant.now();
            EarlyEndThrottle record = open(lab.folderOf(1));
            IntStream.range(0, 100).forEach(i -> record.endedEarly(SUBJECT, false, true, "it left"));
            lab.restart(1);

            assertThatThrownBy(() -> lab.call(
                            1,
                            new Call.OpenGroup(
                                    Bytes.random(16), "key", key.epoch().transcript(), THREE)))
                    .hasMessageContaining("nodes 1, 2, 3 must wait");
            assertThat(lab.signs(key, List.of(1, 2, 4))).isTrue();
        }
    }

    @Test
    void aRunThatTheServiceClosesInTheMiddleOfAStepCountsAndOneBetweenStepsDoesNot() {
        EarlyEndThrottle record = open();
        EarlyEndDetector finished = watched(record, Opening.COIN);
        finished.completed(Run.PREPROCESSING);
        finished.close();
        assertThat(open().counts()).isEmpty();

        EarlyEndDetector cut = watched(record, Opening.COIN);
        cut.completed(Run.SIGNING);
        cut.close();
        cut.close();

        assertThat(open().counts()).containsExactly(new Incidents.EarlyEnds(THREE, TrustModel.MAJORITY, 1));
        assertThatThrownBy(() -> cut.lane(Run.SIGNING).send(2, new Message(Opening.COIN, new byte[0])))
                .hasMessage("the run has ended");
    }

    /** A requester can make nodes disagree, and must not be able to slow them down by that. */
    @ParameterizedTest
    @CsvSource({"AGREEMENT, false", "COIN_REVEAL, true", "MAC_REVEAL, true"})
    void onlyARunThatHasOpenedSomethingSlowsItsSetDown(Step last, boolean slows) {
        EarlyEndThrottle record = open();

        IntStream.range(0, 20).forEach(i -> watched(record, last).close());

        assertThat(record.counts()).extracting(Incidents.EarlyEnds::count).containsExactly(20L);
        assertThat(record.waitFor(SUBJECT).isZero()).isEqualTo(!slows);
    }

    @Test
    void aCheckThatWasPassedDoesNotCountAgainstALaterStep() {
        EarlyEndThrottle record = open();
        for (int i = 0; i < 20; i++) {
            try (EarlyEndDetector run = watched(record, Opening.COIN)) {
                run.completed(Run.PREPROCESSING);
                run.lane(Run.PREPROCESSING).send(2, new Message(Step.AGREEMENT, new byte[0]));
            }
        }

        assertThat(record.waitFor(SUBJECT)).isZero();
    }

    @Test
    void aShortWaitIsSatOut() {
        EarlyEndThrottle record = open();
        IntStream.range(0, 20).forEach(i -> record.endedEarly(SUBJECT, false, true, "it left"));
        record.awaitTurn(SUBJECT);

        // Only a thread that sleeps notices an interrupt.
        Thread.currentThread().interrupt();
        Throwable thrown = catchThrowable(() -> record.awaitTurn(SUBJECT));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).hasMessageContaining("while waiting");
    }

    @Test
    void aRunThatOpenedNothingDoesNotCancelTheRecordOfOneThatHas() {
        EarlyEndThrottle record = open();
        watched(record, Opening.MASKED);
        watched(record, Step.AGREEMENT).close();

        assertThat(open().counts()).extracting(Incidents.EarlyEnds::count).containsExactly(2L);
    }

    @Test
    void aRunThatWasOpenWhenTheNodeWasKilledCountsOnceAtItsNextStart() {
        watched(open(), Opening.MASKED);

        open();

        assertThat(open().counts()).extracting(Incidents.EarlyEnds::count).containsExactly(1L);
    }

    @Test
    void aCheaterGainsNothingByChangingSetsAndTheFileStaysSmall() {
        EarlyEndThrottle record = open();

        IntStream.range(10, 310)
                .forEach(other -> record.endedEarly(
                        new RunSubject("key", List.of(1, 2, other), TrustModel.MAJORITY), false, true, "it left"));

        assertThat(record.counts()).hasSize(255);
        assertThat(record.waitFor(SUBJECT)).isGreaterThan(Duration.ofSeconds(5));
        assertThat(record.waitFor(new RunSubject("key", THREE, TrustModel.THRESHOLD)))
                .isZero();
    }

    /** The attacker starts as many runs as a node takes at once, whenever it may, at every node. Each has two lanes. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 7, 64})
    void aYearOfTriesStaysUnderTwoToTheMinusForty(int nodes) {
        Backoff.Rate rate = EarlyEndThrottle.rateOfAllSets(nodes);
        for (int atOnce : List.of(1, 40)) {
            Backoff backoff = Backoff.NONE;
            long runs = 0;
            for (Instant time = now; time.isBefore(now.plus(YEAR)); time = time.plus(backoff.waitAt(time, rate))) {
                for (int i = 0; i < atOnce; i++, runs++) {
                    backoff = backoff.plusOne(time, rate);
                }
            }

            assertThat(runs * nodes * Run.LANES * Math.pow(2, -62.99)).isLessThan(Math.pow(2, -40));
        }
    }

    @Test
    void theWaitAfterDozensOfCrashesIsShortAndIsForgottenInTime() {
        Backoff.Rate rate = EarlyEndThrottle.rateOfOneSet(4);
        Backoff backoff = Stream.iterate(Backoff.NONE, before -> before.plusOne(now, rate))
                .skip(40)
                .findFirst()
                .orElseThrow();

        assertThat(backoff.waitAt(now, rate)).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(2));
        assertThat(backoff.waitAt(now.plusSeconds(2), rate)).isZero();
        assertThat(backoff.waitAt(now.minus(YEAR), rate))
                .as("with the clock set back")
                .isZero();
        assertThat(backoff.plusOne(now.minus(YEAR), rate).debtMillis())
                .isEqualTo(41 * rate.interval().toMillis());
        assertThat(backoff.plusOne(now.plus(YEAR), rate)).isEqualTo(Backoff.NONE.plusOne(now.plus(YEAR), rate));
    }

    private EarlyEndThrottle open() {
        return open(new NodeFolder(folder));
    }

    private EarlyEndThrottle open(NodeFolder node) {
        return new EarlyEndThrottle(
                node.earlyEnds(),
                Lab.CLUSTER.roster(),
                new AuditLog(node.audit(), Lab.CLUSTER.localIdentity(1), Clock.systemUTC()),
                () -> now);
    }

    private static EarlyEndDetector watched(EarlyEndThrottle record, Topic sent) {
        EarlyEndDetector run = new EarlyEndDetector(
                InMemoryRun.connect(new NodeSet(THREE), new ProviderDealer()::serve, Duration.ZERO)
                        .get(0),
                SUBJECT,
                record,
                () -> {});
        run.lane(Run.PREPROCESSING).send(2, new Message(sent, new byte[0]));
        return run;
    }
}
