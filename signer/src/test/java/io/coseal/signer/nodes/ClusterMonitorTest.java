package io.coseal.signer.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.Api;
import io.coseal.node.Lab;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeyRecord;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClusterMonitorTest {
    private static final KeyRecord KEY = new KeyRecord(
            Bytes.EMPTY,
            0,
            "key",
            Lab.SPEC,
            List.of(1, 2, 3),
            Bytes.EMPTY,
            new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
            false,
            Bytes.EMPTY);

    @Test
    void nodesThatAreUpButCannotReachEachOtherAreNoQuorum() {
        assertThat(ClusterMonitor.canSign(
                        KEY, new Api.ClusterStatus(List.of(node(1, 2, 3), node(2, 1, 3), node(3, 1, 2)))))
                .isTrue();
        assertThat(ClusterMonitor.canSign(KEY, new Api.ClusterStatus(List.of(node(1, 2, 3), node(2, 1), node(3, 1)))))
                .isFalse();
    }

    private static Api.NodeStatus node(int id, Integer... peers) {
        return new Api.NodeStatus(
                id,
                true,
                List.of(peers),
                false,
                List.of(),
                List.of(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty());
    }
}
