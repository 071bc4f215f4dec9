package io.coseal.signer.approval;

import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.nodes.InstalledChainRelay;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.record.RecordSync;
import io.coseal.signer.store.CaRepository;
import io.coseal.wire.roster.Roster;
import jakarta.annotation.PostConstruct;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/** Connects to the nodes, and tells each that comes back what it has missed. */
@Component
record NodeCatchUp(
        NodeClient nodes,
        Roster roster,
        RecordSync record,
        CaRepository cas,
        InstalledChainRelay installations,
        RenewalScheduler renewals,
        TaskScheduler scheduler) {
    @PostConstruct
    @SuppressWarnings("FutureReturnValueIgnored") // The scheduler logs failures.
    void connect() {
        AtomicBoolean queued = new AtomicBoolean();
        nodes.dial(() -> {
            if (!queued.getAndSet(true)) {
                scheduler.schedule(() -> catchUp(queued), scheduler.getClock().instant());
            }
        });
    }

    /** With all nodes each time, since one that is behind needs others to vouch for what it missed. */
    private void catchUp(AtomicBoolean queued) {
        queued.set(false);
        nodes.syncRoster(roster.history());
        record.run(/* withKeys= */ true);
        cas.all().forEach(ca -> ca.authority().installation().ifPresent(installations::repeat));
        renewals.forgetFailures();
    }
}
