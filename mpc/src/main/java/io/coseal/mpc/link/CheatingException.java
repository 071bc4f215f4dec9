package io.coseal.mpc.link;

/** A check failed that honest parties always pass. Only a combiner can say who cheated. */
public final class CheatingException extends AbortException {
    private final transient Members culprits;

    public CheatingException(String message) {
        this(message, Members.of());
    }

    public CheatingException(String message, Members culprits) {
        super(message);
        this.culprits = culprits;
    }

    /** Those who are proven to have cheated. */
    public Members culprits() {
        return culprits;
    }
}
