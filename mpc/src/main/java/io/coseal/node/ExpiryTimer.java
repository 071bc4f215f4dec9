package io.coseal.node;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs an action after some time. One that is cancelled leaves nothing behind, so renewing it takes no memory. */
final class ExpiryTimer {
    private final CompletableFuture<Boolean> due = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored") // The action only erases.
    ExpiryTimer(Duration after, Runnable action) {
        due.completeOnTimeout(true, after.toMillis(), TimeUnit.MILLISECONDS).thenRunAsync(action);
    }

    void cancel() {
        due.cancel(false);
    }
}
