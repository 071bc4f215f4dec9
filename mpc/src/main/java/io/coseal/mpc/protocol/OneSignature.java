package io.coseal.mpc.protocol;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Signs once, with no pool and no second thread. It prepares attempts as it needs them, and then wipes everything. */
public final class OneSignature implements Signer {
    private final Work<?> work;
    private long attemptsMade;
    private long attemptsSpent;

    public OneSignature(Work<?> work) {
        this.work = work;
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
        return signWith(work, mu, deterministic, beforeRelease);
    }

    public long attemptsMade() {
        return attemptsMade;
    }

    public long attemptsSpent() {
        return attemptsSpent;
    }

    private <B extends Batch> byte[] signWith(Work<B> own, byte[] mu, boolean deterministic, Runnable beforeRelease) {
        Pace pace = own.pace();
        Deque<B> ready = new ArrayDeque<>();
        Supplier<B> batches = () -> {
            if (ready.isEmpty()) {
                ready.addAll(own.prepare(attemptsMade / pace.width()).orElseThrow(SigningGroup::unsupplied));
                attemptsMade += pace.refill();
            }
            attemptsSpent += pace.width();
            return ready.remove();
        };
        try {
            return own.sign(mu, deterministic, batches, beforeRelease);
        } finally {
            ready.forEach(Batch::wipe);
            own.endPreparing();
            own.endSigning();
        }
    }
}
