package io.coseal.signer.acme;

import java.time.Duration;
import java.util.Optional;

/** A refusal that has an ACME error type. */
public final class AcmeException extends RuntimeException {
    private final transient AcmeMessages.ProblemDocument document;
    private final transient Optional<String> location;
    private final transient Optional<Duration> retryAfter;

    AcmeException(AcmeMessages.ProblemDocument document, Optional<String> location, Optional<Duration> retryAfter) {
        super(document.detail());
        this.document = document;
        this.location = location;
        this.retryAfter = retryAfter;
    }

    public AcmeMessages.ProblemDocument document() {
        return document;
    }

    public Optional<String> location() {
        return location;
    }

    public Optional<Duration> retryAfter() {
        return retryAfter;
    }
}
