package io.coseal.node.acme;

import io.coseal.wire.acme.AcmeChallenge;

/** Its message goes to whoever asked, so it never quotes what a server sent. */
public final class UnmetChallenge extends RuntimeException {
    private final AcmeChallenge.Fault fault;

    UnmetChallenge(AcmeChallenge.Fault fault, String detail) {
        super(detail);
        this.fault = fault;
    }

    public AcmeChallenge.Fault fault() {
        return fault;
    }
}
