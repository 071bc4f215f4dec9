package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.Engine;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One signing mode, at one member of a group. */
interface ModeSigner<B extends Batch> {
    /**
     * Runs on the preprocessing thread, so it must not use the signing engine.
     *
     * @param firstSerial the number of batches that the group has made before
     * @param width attempts in a batch
     */
    List<B> prepare(Engine producer, long firstSerial, int batches, int width);

    /**
     * Spends batches until an attempt is accepted.
     *
     * @param beforeRelease runs before this party sends its share of a z, and may throw to prevent that
     */
    byte[] sign(byte[] mu, boolean deterministic, Supplier<B> batches, Runnable beforeRelease);

    /** As {@link SigningProtocol#signAll}. */
    default List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks, Supplier<B> batches) {
        throw new UnsupportedOperationException("this mode signs one message at a time");
    }

    void wipe();
}
