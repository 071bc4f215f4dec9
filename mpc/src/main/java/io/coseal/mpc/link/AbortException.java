package io.coseal.mpc.link;

/** Ends a run, and the group that it belongs to. Its message never holds a secret. */
public abstract sealed class AbortException extends RuntimeException
        permits CheatingException, DisagreementException, PeerLostException {
    AbortException(String message) {
        super(message);
    }
}
