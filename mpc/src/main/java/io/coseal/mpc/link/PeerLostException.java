package io.coseal.mpc.link;

/** A party went silent, lost its link or left the run. */
public final class PeerLostException extends AbortException {
    public PeerLostException(String message) {
        super(message);
    }
}
