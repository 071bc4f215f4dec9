package io.coseal.wire;

import java.time.Duration;

/** Sleeping between polls. */
public final class Pause {
    private Pause() {}

    public static void of(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problem.UNAVAILABLE.because("interrupted while waiting", e);
        }
    }
}
