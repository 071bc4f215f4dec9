package io.coseal.wire.policy;

import java.util.Locale;

/** Whose word the nodes take that a caller asked for a certificate. */
public enum Proof {
    /** The service's, so that callers need only a bearer token. */
    SERVICE,
    /** Only the caller's own signature. */
    CALLER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
