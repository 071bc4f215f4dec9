package io.coseal.mpc.protocol;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One member's side of a way to sign: batches are prepared on one thread, and spent on another. */
public interface SigningProtocol<B extends Batch> {
    BatchSizes sizes();

    /**
     * Makes a refill. Empty if the provider is down.
     *
     * @param firstSerial the number of batches that the group has made before
     */
    Optional<List<B>> prepare(long firstSerial);

    /**
     * Spends batches until an attempt is accepted.
     *
     * @param beforeRelease runs before this member gives out its part of a signature, and may throw to prevent that
     */
    byte[] sign(byte[] mu, boolean deterministic, Supplier<B> batches, Runnable beforeRelease);

    /**
     * Signs the messages that all members have admitted, in shared rounds. Only the fast mode on an engine can.
     *
     * @param tasks empty where this member has refused
     */
    default List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks, Supplier<B> batches) {
        throw new UnsupportedOperationException("this key signs one message at a time");
    }

    /** Each thread wipes its own secrets. */
    void endPreparing();

    void endSigning();
}
