package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Setting up a group's work, and keeping it supplied. */
class SigningProtocolTest {
    private static final WholeKey KEY = WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]);
    private static final Committee TWO = Simulation.allOf(NodeSet.upTo(2));
    private static final List<KeyShare> SHARES = KeyCreation.deal(KEY, TWO);

    @Test
    void noBatchLeavesThePreprocessingLaneBeforeItsOpeningsAreChecked() {
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            List<Topic> last = parties.run(i -> {
                Run run = Wiretap.around(parties.runs().get(i), Wiretap.Tamper.NONE);
                EngineSigning.start(run, plan(KeySpec.SigningMode.FAST, 1), SHARES.get(i))
                        .prepare(0)
                        .orElseThrow();
                List<Wiretap.Sent> sent = ((Wiretap) run.lane(Run.PREPROCESSING)).sent();
                return sent.get(sent.size() - 1).topic();
            });

            assertThat(last).containsOnly(Step.MAC_REVEAL);
        }
    }

    @ParameterizedTest
    @CsvSource({"STRICT, 1", "FAST, 2"})
    void membersWithAnotherModeOrTaskFormNoGroup(KeySpec.SigningMode mode, int task) {
        assertThat(start(plan(KeySpec.SigningMode.FAST, 1), plan(mode, task), Wiretap.Tamper.NONE))
                .isInstanceOf(DisagreementException.class);
    }

    /** Node 2 asks for another width, or for garbling, and does not follow that itself. */
    @ParameterizedTest
    @ValueSource(ints = {10, 24})
    void membersThatSettleOnDifferentChoicesFormNoGroup(int bit) {
        GroupPlan plan = plan(KeySpec.SigningMode.STRICT, 1);
        GroupPlan fixed = new GroupPlan(
                TWO,
                plan.mode(),
                false,
                plan.task(),
                new GroupTuning(Duration.ZERO, Optional.empty(), bit == 24 ? Optional.of(1) : Optional.empty()));

        assertThat(start(
                        fixed,
                        fixed,
                        (index, to, message) -> message.topic() == Step.WIDTH ? Wiretap.flip(message, bit) : message))
                .isInstanceOf(DisagreementException.class);
    }

    @Test
    void aMemberWithAWrongShareEndsTheGroupBeforeItStarts() {
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            assertThatThrownBy(() -> parties.run(i -> EngineSigning.start(
                            parties.runs().get(i), plan(KeySpec.SigningMode.FAST, 1), SHARES.get(0))))
                    .hasCauseInstanceOf(CheatingException.class)
                    .hasMessageContaining("not of a short secret");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3, 16})
    void aWidthThatDoesNotDivideARefillIsCheating(int width) {
        assertThatThrownBy(() -> new BatchSizes(width, 8, 8, false)).isInstanceOf(CheatingException.class);
    }

    @Test
    void oneSignatureSaysThatTheProviderIsDown() {
        Wiretap.Tamper down = (index, to, message) ->
                message.topic() == Step.SUPPLY ? new Message(Step.SUPPLY, new byte[1]) : message;
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            assertThatThrownBy(() -> parties.run(i -> new OneTimeSigner(EngineSigning.start(
                                    Wiretap.around(parties.runs().get(i), down),
                                    plan(KeySpec.SigningMode.FAST, 1),
                                    SHARES.get(i)))
                            .sign(new byte[64], false, () -> {})))
                    .hasMessageContaining("the provider is down");
        }
    }

    @Test
    void aCommitteeHasEnoughMembersAndOnlyASigningSetHasAnEngine() {
        assertThatThrownBy(() -> new Committee(NodeSet.upTo(4), TrustSchemes.of(TrustModel.MAJORITY), 2))
                .hasMessage("4 nodes cannot tolerate 2");
        assertThatThrownBy(() -> new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.MAJORITY), 0))
                .hasMessage("3 nodes cannot tolerate 0");
        assertThatThrownBy(() -> new Committee(NodeSet.upTo(5), TrustSchemes.of(TrustModel.MAJORITY), 1)
                        .group(new Mirror(1), Simulation.TASK))
                .hasMessage("a signing set has 3 members, not 5");
        assertThatThrownBy(() -> new Committee(NodeSet.upTo(2), TrustSchemes.of(TrustModel.COMBINER), 1)
                        .group(new Mirror(1), Simulation.TASK))
                .hasMessageContaining("no engine");
    }

    @Test
    void aShareHasTheLengthOfItsKey() {
        assertThatThrownBy(() -> new KeyShare(KEY.publicKey(), new int[5])).hasMessageContaining("not a share");
    }

    @Test
    void aPoolGivesEachItemOnceAndWipesAllThatItHoldsOrGetsAfterItsFirstFailure() {
        List<String> wiped = new ArrayList<>();
        BatchPool<String> pool = new BatchPool<>(0, wiped::add);
        RuntimeException first = new PeerLostException("first");
        pool.addAll(List.of("a", "b", "c"));

        assertThat(List.of(pool.take(), pool.take())).containsExactly("a", "b");
        pool.close(first);
        pool.addAll(List.of("d"));

        assertThat(pool.close(new PeerLostException("second"))).isSameAs(first);
        assertThatThrownBy(pool::take).isSameAs(first);
        assertThat(wiped).containsExactly("c", "d");
    }

    @Test
    void anInterruptEndsTheWaitForPreprocessing() {
        Thread.currentThread().interrupt();
        Throwable ended = catchThrowable(new BatchPool<String>(0, item -> {})::take);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(ended).isInstanceOf(PeerLostException.class);
    }

    /** Gives node 1's failure. */
    private static Throwable start(GroupPlan first, GroupPlan second, Wiretap.Tamper bySecond) {
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            return catchThrowable(() -> parties.run(i -> EngineSigning.start(
                            Wiretap.around(parties.runs().get(i), i == 0 ? Wiretap.Tamper.NONE : bySecond),
                            i == 0 ? first : second,
                            SHARES.get(i))))
                    .getCause();
        }
    }

    private static GroupPlan plan(KeySpec.SigningMode mode, int task) {
        return new GroupPlan(TWO, mode, false, new byte[task], GroupTuning.NEARBY);
    }

    /** A width that is too large wastes attempts for as long as the group lasts. */
    @ParameterizedTest
    @CsvSource({
        "FAST, 0, 1",
        "FAST, 200, 2",
        "FAST, 1900, 2",
        "FAST, 2000, 4",
        "FAST, 3000, 8",
        "STRICT, 1900, 2",
        "STRICT, 2000, 8"
    })
    void theWidthFollowsTheRoundTrip(KeySpec.SigningMode mode, long micros, int width) {
        GroupTuning tuning = new GroupTuning(Duration.ofNanos(1000 * micros), Optional.empty(), Optional.empty());
        Committee three = Coalition.majority(3);
        GroupPlan plan = new GroupPlan(three, mode, false, Simulation.TASK, tuning);

        assertThat(plan.settledWith(new MessageRounds(new Mirror(1), three.members()))
                        .width())
                .isEqualTo(width);
    }
}
