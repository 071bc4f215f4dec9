package io.coseal.mpc.link;

/** A check failed that honest parties always pass. Only a combiner can say who cheated. */
public final class CheatingException extends AbortException {
    private final transient NodeSet culprits;

    public CheatingException(String message) {
        this(message, NodeSet.of());
    }

    public CheatingException(String message, NodeSet culprits) {
        super(message);
        this.culprits = culprits;
    }

    /** Those who are proven to have cheated. */
    public NodeSet culprits() {
        return culprits;
    }
}
