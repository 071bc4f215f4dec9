package io.coseal.signer.approval;

import io.coseal.signer.store.ProposalRepository;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Renews the claim on each proposal that this replica is carrying out, so that no other takes it for abandoned. */
@Component
public final class ProposalClaims {
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private final ProposalRepository repository;

    ProposalClaims(ProposalRepository repository) {
        this.repository = repository;
    }

    <T> T holding(String id, Supplier<T> work) {
        running.add(id);
        try {
            return work.get();
        } finally {
            running.remove(id);
        }
    }

    @Scheduled(initialDelay = 30_000, fixedDelay = 30_000)
    void renew() {
        running.forEach(repository::renewClaim);
    }
}
