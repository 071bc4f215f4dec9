package io.coseal.wire;

import java.time.Duration;

/** The end of a wait, by the monotonic timer, so that setting the clock neither cuts it short nor prolongs it. */
public record Deadline(long nanoTime) {
    public static Deadline after(Duration wait) {
        return new Deadline(System.nanoTime() + wait.toNanos());
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanoTime > 0;
    }

    /** Negative once it has passed. */
    public Duration remaining() {
        return Duration.ofNanos(nanoTime - System.nanoTime());
    }

    public Deadline plus(Duration more) {
        return new Deadline(nanoTime + more.toNanos());
    }
}
