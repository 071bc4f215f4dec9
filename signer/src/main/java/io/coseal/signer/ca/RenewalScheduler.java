package io.coseal.signer.ca;

import io.coseal.wire.CosealException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews responders and reissues CRLs when they are due. */
public final class RenewalScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(RenewalScheduler.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

    private final CaRegistry authorities;
    private final ResponderKeys responders;
    private final CrlPublisher crls;
    private final Map<String, Instant> pausedUntil = new ConcurrentHashMap<>();

    public RenewalScheduler(CaRegistry authorities, ResponderKeys responders, CrlPublisher crls) {
        this.authorities = authorities;
        this.responders = responders;
        this.crls = crls;
    }

    public void run() {
        authorities.all().stream()
                .filter(authority -> !authority.chain().isEmpty() && !authorities.isInCustody(authority))
                .forEach(authority -> {
                    attempt("the OCSP responder of " + authority.name(), () -> responders.renewIfDue(authority));
                    attempt("the CRL of " + authority.name(), () -> crls.reissueIfDue(authority));
                });
    }

    /** Something has changed that may let a failed renewal work. */
    public void forgetFailures() {
        pausedUntil.clear();
    }

    private void attempt(String what, Runnable renewal) {
        if (Instant.now().isAfter(pausedUntil.getOrDefault(what, Instant.MIN))) {
            try {
                renewal.run();
            } catch (CosealException e) {
                LOG.warn("Could not renew {}: {}", what, e.getMessage());
                pausedUntil.put(what, Instant.now().plus(AFTER_FAILURE));
            }
        }
    }
}
