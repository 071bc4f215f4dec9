package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.TrustModel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;

/** The cluster's state, for health checks and Prometheus. Anyone may ask, so the nodes are asked at most once a second. */
@Component
public final class ClusterMonitor {

    private final NodeClient client;
    private final Clock clock;
    private List<Integer> connected = List.of();
    private Instant askedAt = Instant.EPOCH;
    private Api.ClusterStatus status = new Api.ClusterStatus(List.of());
    private Deadline fresh = Deadline.after(Duration.ZERO);

    public ClusterMonitor(NodeClient client, Clock clock) {
        this.clock = clock;
        this.client = client;
    }

    public synchronized Api.ClusterStatus status() {
        if (fresh.hasPassed() || !connected.equals(client.up())) {
            connected = client.up();
            askedAt = clock.instant();
            status = client.status();
            fresh = Deadline.after(Duration.ofSeconds(1));
        }
        return status;
    }

    /** How far each node's clock is ahead of the service's. A node's slow answer adds up to 2 s. */
    public synchronized Map<Integer, Duration> clockOffsets() {
        Map<Integer, Duration> offsets = new TreeMap<>();
        status().nodes()
                .forEach(node -> node.vitals()
                        .ifPresent(vitals -> offsets.put(node.id(), Duration.between(askedAt, vitals.time()))));
        return offsets;
    }

    /** Whether some signing set is up, has all of its links, and is not quarantined. */
    public static boolean canSign(KeyRecord key, Api.ClusterStatus now) {

        TrustModel trust = key.spec().trust();
        NodeSet up =
                new NodeSet(key.nodes().stream().filter(now.nodesUp()::contains).toList());
        return trust.helper().map(now::isUp).orElse(true)
                && up.choices(key.spec().signers()).stream()
                        .anyMatch(set -> now.isMeshed(set.ids()) && !now.isQuarantined(set.ids(), trust));
    }
}
