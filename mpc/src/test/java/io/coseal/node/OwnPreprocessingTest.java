package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.EvaluationMode;
import io.coseal.node.call.Call;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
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
    void inANewClusterANodeVotesAgainstGarblingUnlessItsOperatorAsks(@TempDir Path folder) {
        List<Message> votes = new CopyOnWriteArrayList<>();
        try (Lab lab = new Lab(folder)) {
            KeyRecord key = lab.create("key", Lab.SPEC, List.of(1, 2, 3), Optional.empty())
                    .record();
            DurableFiles.write(
                    lab.folderOf(2).settingsFile(),
                    new NodeFolder.Settings(2, "localhost", Optional.empty(), Optional.of(EvaluationMode.GARBLED)));
            lab.restart(2);
            lab.openGroup(key, key.nodes(), (from, index, message) -> {
                if (from < 3 && message.topic() == Step.WIDTH) {
                    votes.add(message);
                }
                return List.of(message);
            });
        }

        assertThat(votes.stream().map(vote -> "shared " + vote.body()[2] + ", garbled " + vote.body()[3]))
                .containsOnly("shared 1, garbled 0", "shared 0, garbled 1");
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

    private static KeySpec spec(TrustModel trust, int signers) {
        return Lab.spec(KeySpec.Purpose.RAW, trust, signers - 1);
    }
}
