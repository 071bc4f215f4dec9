package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.statement.KeyRecord;
import java.time.Duration;
import java.util.List;

/** The cluster's state, for health checks and Prometheus. Anyone may ask, so the nodes are asked at most once a second. */
public final class ClusterMonitor {
    private static final long CACHE_NANOS = Duration.ofSeconds(1).toNanos();

    private final NodeClient client;
    private Api.ClusterStatus status = new Api.ClusterStatus(List.of());
    private long asked = System.nanoTime() - CACHE_NANOS;

    public ClusterMonitor(NodeClient client) {
        this.client = client;
    }

    public synchronized Api.ClusterStatus status() {
        if (System.nanoTime() - asked >= CACHE_NANOS || !status.nodesUp().equals(client.up())) {
            status = client.status();
            asked = System.nanoTime();
        }
        return status;
    }

    /** Whether some signing set is up, and is not quarantined. */
    public boolean canSign(KeyRecord key) {
        Api.ClusterStatus now = status();
        boolean supplied = switch (key.spec().trust()) {
            case MAJORITY -> true;
            case THRESHOLD, CUSTODIAN -> now.providerUp();
            case COMBINER -> now.combinerUp();
        };
        return supplied
                && new NodeSet(key.nodes().stream()
                                .filter(now.nodesUp()::contains)
                                .toList())
                        .choices(key.spec().signers()).stream()
                                .anyMatch(set ->
                                        !now.isQuarantined(set.ids(), key.spec().trust()));
    }
}
