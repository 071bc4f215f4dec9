package io.coseal.mpc.link;

/** The parties were asked to do different things. The service can cause this, so it accuses no node. */
public final class DisagreementException extends AbortException {
    public DisagreementException(String message) {
        super(message);
    }
}
