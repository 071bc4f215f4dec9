package io.coseal.signer.ca;

import io.coseal.wire.CosealException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews responders and reissues CRLs when they are due. */
public final class Upkeep {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

    private final Authorities authorities;
    private final Responders responders;
    private final Crls crls;
    private final Map<String, Instant> pausedUntil = new ConcurrentHashMap<>();

    public Upkeep(Authorities authorities, Responders responders, Crls crls) {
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
