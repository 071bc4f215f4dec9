package io.coseal.mpc.link;

/** A check failed that honest parties always pass. It seldom shows who cheated. */
public final class CheatingException extends AbortException {
    public CheatingException(String message) {
        super(message);
    }
}
