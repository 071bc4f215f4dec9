package io.coseal.mpc.protocol;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Signs once, with no pool and no second thread. It prepares attempts as it needs them, and then wipes everything. */
public final class OneTimeSigner implements PartySigner {
    private final SigningProtocol<?> protocol;
    private long attemptsMade;
    private long attemptsSpent;

    public OneTimeSigner(SigningProtocol<?> protocol) {
        this.protocol = protocol;
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Runnable beforeRelease) {
        return signWith(protocol, mu, deterministic, beforeRelease);
    }

    public long attemptsMade() {
        return attemptsMade;
    }

    public long attemptsSpent() {
        return attemptsSpent;
    }

    private <B extends Batch> byte[] signWith(
            SigningProtocol<B> own, byte[] mu, boolean deterministic, Runnable beforeRelease) {
        BatchSizes sizes = own.sizes();
        Deque<B> ready = new ArrayDeque<>();
        Supplier<B> batches = () -> {
            if (ready.isEmpty()) {
                ready.addAll(own.prepare(attemptsMade / sizes.width()).orElseThrow(SigningGroup::unsupplied));
                attemptsMade += sizes.refill();
            }
            attemptsSpent += sizes.width();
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
