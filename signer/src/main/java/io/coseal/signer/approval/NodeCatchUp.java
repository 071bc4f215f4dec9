package io.coseal.signer.approval;

import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.nodes.InstalledChainRelay;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.record.RecordSync;
import io.coseal.signer.store.CaRepository;
import io.coseal.wire.roster.Roster;
import jakarta.annotation.PostConstruct;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Connects to the nodes, and tells each that comes back what it has missed. However often a node calls for it, each task takes one thread. */
@Component
final class NodeCatchUp {
    private final AtomicBoolean nodeConnected = new AtomicBoolean();
    private final NodeClient nodes;
    private final Roster roster;
    private final RecordSync record;
    private final CaRepository cas;
    private final InstalledChainRelay installations;
    private final RenewalScheduler renewals;

    NodeCatchUp(
            NodeClient nodes,
            Roster roster,
            RecordSync record,
            CaRepository cas,
            InstalledChainRelay installations,
            RenewalScheduler renewals) {
        this.nodes = nodes;
        this.roster = roster;
        this.record = record;
        this.cas = cas;
        this.installations = installations;
        this.renewals = renewals;
    }

    @PostConstruct
    void connect() {
        nodes.dial(() -> nodeConnected.set(true));
    }

    /** Another replica may have carried out the change. */
    @Scheduled(fixedDelay = 250)
    void followRoster() {
        if (nodes.takeRosterNews()) {
            nodes.syncRoster(roster.history());
        }
    }

    /** With all nodes each time, since one that is behind needs others to vouch for what it missed. */
    @Scheduled(fixedDelay = 50)
    void catchUp() {
        if (cas.database().isDown() || !nodeConnected.getAndSet(false)) {
            return;
        }
        nodes.syncRoster(roster.history());
        try {
            record.run(/* withKeys= */ true);
            cas.all().forEach(ca -> ca.authority().installation().ifPresent(installations::repeat));
        } finally {
            // It is due again if the database has failed meanwhile.
            nodeConnected.compareAndSet(false, cas.database().isDown());
        }
        renewals.forgetFailures();
    }
}
