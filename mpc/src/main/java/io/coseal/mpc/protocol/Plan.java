package io.coseal.mpc.protocol;

import io.coseal.wire.KeySpec;
import java.time.Duration;

/**
 * What a group is for.
 *
 * @param toClientOnly whether only the member with the lowest id learns each signature
 * @param task names the key and its epoch
 * @param roundTrip this member's slowest link
 */
@SuppressWarnings("ArrayRecordComponent")
public record Plan(Committee signers, KeySpec.SigningMode mode, boolean toClientOnly, byte[] task, Duration roundTrip) {
    private static final int NARROWEST = 2;

    /**
     * A wider batch wastes attempts, and saves batches of rounds. A strict attempt costs five times as much as a
     * fast one, but its batch has fifty times the rounds.
     */
    public int proposedWidth() {
        long millis = roundTrip.multipliedBy(strict() ? 10 : 1).toMillis();
        return millis < 3 ? NARROWEST : millis < 15 ? 4 : refill();
    }

    /** A strict attempt's preprocessing takes some ten times the memory. */
    public Pace pace(int width) {
        return new Pace(width, refill(), (strict() ? 2 : 4) * refill());
    }

    boolean strict() {
        return mode == KeySpec.SigningMode.STRICT;
    }

    /** Shares with MACs take twenty times the memory. */
    private int refill() {
        return signers.trust().needsProvider() ? 4 : 8;
    }
}
