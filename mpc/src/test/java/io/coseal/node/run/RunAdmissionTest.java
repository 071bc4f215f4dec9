package io.coseal.node.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Run;
import io.coseal.node.Lab;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.net.Network;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunAdmissionTest {
    private static final RunSubject SUBJECT = new RunSubject("key", List.of(1, 2, 3), TrustModel.MAJORITY);

    private final Set<UUID> used = new HashSet<>();
    private EarlyEndThrottle earlyEnds;
    private RunAdmission runs;

    @BeforeEach
    void open(@TempDir Path folder) {
        AuditLog audit = new AuditLog(folder, Lab.CLUSTER.localIdentity(1), Clock.systemUTC());
        earlyEnds = new EarlyEndThrottle(
                folder.resolve("early-ends.json"), Lab.CLUSTER.roster(), audit, InstantSource.system());
        runs = new RunAdmission(
                new NodeFolder.Settings(1, "localhost", Optional.empty()),
                new SilentNetwork(),
                new Quarantine(folder.resolve("quarantine.json"), audit, Clock.systemUTC()),
                earlyEnds);
    }

    @Test
    void aRunThatTheNetworkRefusesTakesNoPlaceAmongThoseStarting() {
        Bytes id = Bytes.random(16);
        runs.join(id, SUBJECT).close();

        for (int i = 0; i <= RunAdmission.MOST_STARTING; i++) {
            assertThatThrownBy(() -> runs.join(id, SUBJECT)).hasMessage("the id was used before");
        }
    }

    @Test
    void aNodeThatHasStoppedHasRecordedTheEndOfEveryRunAndJoinsNoOther() {
        EarlyEndDetector run = runs.join(Bytes.random(16), SUBJECT);
        run.lane(Run.SIGNING).send(2, new Message(Opening.CHECK, new byte[1]));

        runs.close();

        assertThat(earlyEnds.counts()).extracting(Incidents.EarlyEnds::count).containsExactly(1L);
        assertThatThrownBy(() -> runs.join(Bytes.random(16), SUBJECT)).hasMessage("it is stopping");
    }

    private final class SilentNetwork implements Network {
        @Override
        public Run join(UUID id, NodeSet members) {
            if (!used.add(id)) {
                throw Problem.CONFLICT.because("the id was used before");
            }
            return InMemoryRun.connect(members, (member, request) -> new CompletableFuture<>(), Duration.ZERO)
                    .get(0);
        }

        @Override
        public NodeSet connectedPeers() {
            return NodeSet.of();
        }

        @Override
        public boolean reachesProvider() {
            return false;
        }

        @Override
        public Duration slowestRoundTrip(NodeSet members) {
            return Duration.ZERO;
        }
    }

    @Test
    void aRunHoldsItsPlacesInABudgetFromBeforeItIsJoinedUntilItIsClosed() {
        MemoryBudget budget = new MemoryBudget(3, "full");
        Bytes id = Bytes.random(16);
        EarlyEndDetector run = budget.join(2, () -> runs.join(id, SUBJECT));
        assertThatThrownBy(() -> budget.join(1, () -> runs.join(id, SUBJECT))).hasMessage("the id was used before");
        assertThat(budget.free()).isEqualTo(1);

        // The wait for a place ends at once.
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> budget.join(2, () -> runs.join(Bytes.random(16), SUBJECT)))
                .hasMessage("full");
        assertThat(Thread.interrupted()).isTrue();

        run.close();
        run.close();
        assertThat(budget.free()).isEqualTo(3);
    }
}
