package io.coseal.signer.ca;

import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.CosealException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionException;

/** Renews responders and reissues CRLs when they are due. One CA's trouble does not hold up another's. */
@Component
public final class RenewalScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RenewalScheduler.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);
    private static final int CAS_AT_ONCE = 8;

    public enum Renewed {
        RESPONDER("the OCSP responder"),
        CRL("the CRL");

        private final String label;

        Renewed(String label) {
            this.label = label;
        }
    }

    private record Task(Renewed what, String address) {}

    private record Failure(Validity pause, String why) {}

    private final CaRegistry cas;
    private final ResponderKeys responders;
    private final CrlPublisher crls;
    private final Clock clock;
    private final Map<Task, Failure> failures = new ConcurrentHashMap<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();
    private final Set<String> underWay = ConcurrentHashMap.newKeySet();
    private final ExecutorService workers =
            Executors.newFixedThreadPool(CAS_AT_ONCE, new CustomizableThreadFactory("renewal-"));

    public RenewalScheduler(CaRegistry cas, ResponderKeys responders, CrlPublisher crls, Clock clock) {
        this.cas = cas;
        this.responders = responders;
        this.crls = crls;
        this.clock = clock;
    }

    /** Returns once all that is due has been tried. */
    public void renewDue() {
        certified().forEach(this::renew);
    }

    /** Something has changed that may let a failed renewal work. */
    public void forgetFailures() {
        failures.clear();
    }

    /** Why the last try failed, if it did. */
    public Optional<String> failure(Renewed what, CaGeneration issuer) {
        return Optional.ofNullable(failures.get(new Task(what, issuer.address())))
                .map(Failure::why);
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }

    @Scheduled(initialDelay = 2000, fixedDelay = 2000)
    void startDue() {
        for (CaGeneration issuer : certified()) {
            if (underWay.add(issuer.key())) {
                workers.execute(() -> {
                    try {
                        renew(issuer);
                    } finally {
                        underWay.remove(issuer.key());
                    }
                });
            }
        }
    }

    private List<CaGeneration> certified() {
        return cas.record().isCaughtUp() ? cas.certified() : List.of();
    }

    private void renew(CaGeneration issuer) {
        synchronized (locks.computeIfAbsent(issuer.key(), any -> new Object())) {
            attempt(Renewed.RESPONDER, issuer, responders::renewIfDue);
            attempt(Renewed.CRL, issuer, crls::reissueIfDue);
        }
    }

    private void attempt(Renewed what, CaGeneration issuer, Consumer<CaGeneration> renewal) {
        Task task = new Task(what, issuer.address());
        if (Optional.ofNullable(failures.get(task))
                .filter(last -> last.pause.includes(clock.instant()))
                .isPresent()) {
            return;
        }
        try {
            if (!cas.signerOf(issuer).isOffline()) {
                renewal.accept(issuer);
            }
            failures.remove(task);
        } catch (RuntimeException e) {
            // Trying the database again costs the nodes nothing.
            boolean database = e instanceof DataAccessException || e instanceof TransactionException;
            String why = "Could not renew " + what.label + " of " + issuer.address() + ": " + e.getMessage();
            LOG.warn(why, database || e instanceof CosealException ? null : e);
            Instant now = clock.instant();
            failures.put(task, new Failure(new Validity(now, database ? now : now.plus(AFTER_FAILURE)), why));
        }
    }
}
