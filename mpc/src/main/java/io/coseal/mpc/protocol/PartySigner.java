package io.coseal.mpc.protocol;

/** One member's part in making a signature. */
public interface PartySigner {
    /** @param beforeRelease runs before this member gives out its part of a signature, and may throw to prevent that */
    byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease);
}
