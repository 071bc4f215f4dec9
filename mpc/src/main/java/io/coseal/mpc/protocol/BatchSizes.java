package io.coseal.mpc.protocol;

import io.coseal.mpc.link.CheatingException;

/**
 * How a group handles its attempts.
 *
 * @param width how many run side by side in a batch
 * @param refill how many are prepared at once
 * @param pool how many are kept ready
 * @param garbled whether their Boolean parts are
 */
public record BatchSizes(int width, int refill, int pool, boolean garbled) {
    public BatchSizes {
        if (width < 1 || refill % width != 0) {
            throw new CheatingException("a member asked for " + width + " attempts side by side");
        }
    }

    public int batchesInRefill() {
        return refill / width;
    }
}
