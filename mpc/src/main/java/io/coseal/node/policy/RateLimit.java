package io.coseal.node.policy;

import java.util.function.LongSupplier;

/** A token bucket that holds one minute's worth. */
public final class RateLimit {
    private static final double NANOS_PER_MINUTE = 60e9;

    private final int perMinute;
    private final LongSupplier nanoTime;
    private double tokens;
    private long updated;

    public RateLimit(int perMinute, LongSupplier nanoTime) {
        this.perMinute = perMinute;
        this.nanoTime = nanoTime;
        tokens = perMinute;
        updated = nanoTime.getAsLong();
    }

    public synchronized boolean tryAcquire() {
        long now = nanoTime.getAsLong();
        tokens = Math.min(perMinute, tokens + (now - updated) / NANOS_PER_MINUTE * perMinute);
        updated = now;
        if (tokens < 1) {
            return false;
        }
        tokens--;
        return true;
    }
}
