package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.mpc.protocol.EvaluationMode;
import io.coseal.node.call.Call;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a node does differently for a key with no provider. */
class OwnPreprocessingTest {
    private static final List<Integer> PAIR = List.of(1, 2);

    @Test
    void atMostFiveSignAndSoManyCanLeaveAProviderWithoutIt() {
        KeySpec five = spec(TrustModel.THRESHOLD_NODES, 5);

        assertThatThrownBy(() -> spec(TrustModel.THRESHOLD_NODES, 6)).hasMessageContaining("from 2 to 5, not 6");
        assertThat(spec(TrustModel.THRESHOLD, 5).trustInDealingTo(five)).isEqualTo(TrustModel.THRESHOLD_NODES);
        assertThat(spec(TrustModel.THRESHOLD, 6).trustInDealingTo(five)).isEqualTo(TrustModel.THRESHOLD);
        assertThat(five.trustInDealingTo(spec(TrustModel.THRESHOLD, 2))).isEqualTo(TrustModel.THRESHOLD_NODES);
    }

    @ParameterizedTest
    @CsvSource({
        "THRESHOLD, THRESHOLD_NODES, false",
        "CUSTODIAN_NODES, THRESHOLD_NODES, false",
        "THRESHOLD_NODES, THRESHOLD, true"
    })
    void aFailureStopsOtherModelsOnlyIfANodeMustHaveCausedIt(TrustModel failed, TrustModel other, boolean stopped) {
        assertThat(new Incidents.QuarantinedSet(PAIR, failed).bars(PAIR, other)).isEqualTo(stopped);
    }

    /** A vote for shared evaluation outweighs all others, so one node cannot have the rest garble. */
    @Test
    void inANewClusterANodeVotesAgainstGarblingUnlessItsOperatorAsks() {
        Membership first = Lab.CLUSTER.roster().current();
        Membership later = new Membership(
                Bytes.random(Membership.CLUSTER_ID_BYTES),
                0,
                first.nodes(),
                first.provider(),
                first.combiner(),
                first.services(),
                first.requesters(),
                first.administrators(),
                first.custodians(),
                first.quorum(),
                first.frontage());
        NodeFolder.Settings silent = new NodeFolder.Settings(1, "localhost", Optional.empty());
        NodeFolder.Settings asking =
                new NodeFolder.Settings(1, "localhost", Optional.empty(), Optional.of(EvaluationMode.GARBLED));

        assertThat(silent.in(later).evaluation()).contains(EvaluationMode.SHARED);
        assertThat(asking.in(later).evaluation()).contains(EvaluationMode.GARBLED);
        assertThat(silent.in(first).evaluation()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aGroupShowsItsProgressAndWhenClosedFinishesOneRefillThatIsNotTakenForCheating(@TempDir Path folder) {
        try (Lab lab = new Lab(folder)) {
            KeyRecord key = lab.create("key", spec(TrustModel.THRESHOLD_NODES, 2), PAIR, Optional.empty())
                    .record();
            assertThat(lab.health(1).progress()).contains(List.of());

            Bytes run = lab.openGroup(key, PAIR, Lab.Fault.NONE);
            Lab.await(() -> !lab.health(1).progress().orElseThrow().isEmpty());
            AtomicLong sentAfterClosing = new AtomicLong();
            lab.network().setBackground((from, index, message) -> {
                sentAfterClosing.addAndGet(from == 1 ? message.body().length : 0);
                return List.of(message);
            });
            PAIR.forEach(id -> lab.call(id, new Call.CloseGroup(run)));
            Lab.await(lab.network()::hasEveryRunBeenLeft);

            // Four attempts take about 120 MB, and a full pool four times that.
            assertThat(sentAfterClosing).hasValueLessThan(300_000_000);
            assertThat(lab.health(1).incidents().orElseThrow().earlyEnds()).isEmpty();
        }
    }

    @Test
    @Tag("slow")
    void aFifthGroupTakesThePlaceOfTheOneUsedLeastRecently(@TempDir Path folder) {
        try (Lab lab = new Lab(folder)) {
            KeyRecord key = lab.create("key", spec(TrustModel.THRESHOLD_NODES, 2), PAIR, Optional.empty())
                    .record();
            List<Bytes> groups = Stream.generate(() -> lab.openGroup(key, PAIR, Lab.Fault.NONE))
                    // The fifth is refused while the first is still in a refill.
                    .limit(20)
                    .filter(run -> lab.failureOf(1) == null && lab.failureOf(2) == null)
                    .limit(5)
                    .toList();

            Function<Bytes, Throwable> signing = run -> catchThrowable(() -> lab.call(
                    1, new Call.Sign(run, Lab.CLUSTER.approve("key", 1, new Act.Refresh()), Optional.empty())));
            assertThat(groups.stream()
                            .map(signing)
                            .map(refusal -> refusal.getMessage().contains("the group has ended")))
                    .containsExactly(true, false, false, false, false);
        }
    }

    private static KeySpec spec(TrustModel trust, int signers) {
        return Lab.spec(KeySpec.Purpose.RAW, trust, signers - 1);
    }
}
