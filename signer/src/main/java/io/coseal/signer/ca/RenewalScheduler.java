package io.coseal.signer.ca;

import io.coseal.signer.store.CaGeneration;
import io.coseal.wire.CosealException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Renews responders and reissues CRLs when they are due. */
@Component
public final class RenewalScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(RenewalScheduler.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

    private final CaRegistry cas;
    private final ResponderKeys responders;
    private final CrlPublisher crls;
    private final Map<String, Instant> pausedUntil = new ConcurrentHashMap<>();
    private final Clock clock;

    public RenewalScheduler(CaRegistry cas, ResponderKeys responders, CrlPublisher crls, Clock clock) {
        this.cas = cas;
        this.responders = responders;
        this.crls = crls;
        this.clock = clock;
    }

    @Scheduled(initialDelay = 2000, fixedDelay = 2000)
    public void renewDue() {
        if (!cas.record().isCaughtUp()) {
            return;
        }
        for (CaGeneration issuer : cas.certified()) {
            attempt("the OCSP responder of", issuer, responders::renewIfDue);
            attempt("the CRL of", issuer, crls::reissueIfDue);
        }
    }

    /** Something has changed that may let a failed renewal work. */
    public void forgetFailures() {
        pausedUntil.clear();
    }

    private void attempt(String thing, CaGeneration issuer, Consumer<CaGeneration> renewal) {
        String what = thing + " " + issuer.address();
        if (clock.instant().isAfter(pausedUntil.getOrDefault(what, Instant.MIN))) {
            try {
                if (!cas.signerOf(issuer).isOffline()) {
                    renewal.accept(issuer);
                }
            } catch (CosealException e) {
                LOG.warn("Could not renew {}: {}", what, e.getMessage());
                pausedUntil.put(what, clock.instant().plus(AFTER_FAILURE));
            }
        }
    }
}
