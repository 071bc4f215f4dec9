package io.coseal.mpc.node;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.net.Network;
import io.coseal.wire.Bytes;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunsTest {
    @Test
    void aRunThatTheNetworkRefusesTakesNoPlaceAmongThoseStarting(@TempDir Path folder) {
        AuditLog audit = new AuditLog(folder, Lab.CLUSTER.seat(1));
        Runs runs = new Runs(
                new NodeFolder.Settings(1, 1, "localhost", Optional.empty()),
                new RefusingNetwork(),
                new Quarantine(folder.resolve("quarantine.json"), audit),
                new EarlyEnds(folder.resolve("early-ends.json"), Lab.CLUSTER.roster(), audit, InstantSource.system()));
        RunSubject subject = new RunSubject("key", List.of(1, 2, 3), KeySpec.Trust.MAJORITY);

        for (int i = 0; i <= Runs.MOST_STARTING; i++) {
            assertThatThrownBy(() -> runs.join(Bytes.random(16), subject)).hasMessage("the id was used before");
        }
    }

    private static final class RefusingNetwork implements Network {
        @Override
        public Run join(UUID id, Members members) {
            throw Problem.CONFLICT.because("the id was used before");
        }

        @Override
        public Members connectedPeers() {
            return Members.of();
        }

        @Override
        public boolean reachesProvider() {
            return false;
        }

        @Override
        public Duration slowestRoundTrip(Members members) {
            return Duration.ZERO;
        }
    }
}
