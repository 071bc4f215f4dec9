package io.coseal.mpc.protocol;

/**
 * One message to be signed.
 *
 * @param beforeRelease runs before this member gives out its part of the signature, and may throw to prevent that
 */
@SuppressWarnings("ArrayRecordComponent")
public record SigningTask(byte[] mu, boolean deterministic, Runnable beforeRelease) {
    /** That share their rounds. */
    public static final int MOST_TOGETHER = 8;
}
