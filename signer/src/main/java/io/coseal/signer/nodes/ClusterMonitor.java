package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** The cluster's state, for health checks and Prometheus. Anyone may ask, so the nodes are asked at most once a second. */
@Component
public final class ClusterMonitor {

    private final NodeClient client;
    private Api.ClusterStatus status = new Api.ClusterStatus(List.of());
    private Deadline fresh = Deadline.after(Duration.ZERO);

    public ClusterMonitor(NodeClient client) {
        this.client = client;
    }

    public synchronized Api.ClusterStatus status() {
        if (fresh.hasPassed() || !status.nodesUp().equals(client.up())) {
            status = client.status();
            fresh = Deadline.after(Duration.ofSeconds(1));
        }
        return status;
    }

    /** Whether some signing set is up, and is not quarantined. */
    public boolean canSign(KeyRecord key) {
        Api.ClusterStatus now = status();
        TrustModel trust = key.spec().trust();
        NodeSet up =
                new NodeSet(key.nodes().stream().filter(now.nodesUp()::contains).toList());
        return trust.helper().map(now::isUp).orElse(true)
                && up.choices(key.spec().signers()).stream().anyMatch(set -> !now.isQuarantined(set.ids(), trust));
    }
}
