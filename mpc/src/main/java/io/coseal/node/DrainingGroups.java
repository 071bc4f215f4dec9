package io.coseal.node;

import io.coseal.mpc.protocol.SigningGroup;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/**
 * Groups that take no more requests, and end as soon as they are idle. A run that is closed in the middle of a step
 * counts as a cheater's guess, which ordinary load must not cause.
 */
final class DrainingGroups {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** For one refill by oblivious transfer. */
    private static final Duration PATIENCE_WITH_TRANSFERS = Duration.ofMinutes(1);

    private static final Duration POLL = Duration.ofMillis(20);

    private final Set<SigningGroups.Live> closing = ConcurrentHashMap.newKeySet();

    void add(SigningGroups.Live live) {
        closing.add(live);
        Thread thread = new Thread(() -> closeWhenIdle(live), "closing");
        thread.setDaemon(true);
        thread.start();
    }

    /** They still hold their memory, so new groups wait for them. None that has a weight takes longer than the patience. */
    void awaitWeightAtMost(IntSupplier room) {
        while (sum(SigningGroups.Live::weight) > room.getAsInt()) {
            Pause.of(POLL);
        }
    }

    int sum(ToIntFunction<SigningGroups.Live> size) {
        return closing.stream().mapToInt(size).sum();
    }

    void closeNow(Predicate<SigningGroups.Live> which) {
        closing.stream().filter(which).forEach(live -> live.group().close());
    }

    private void closeWhenIdle(SigningGroups.Live live) {
        boolean slow = live.usesTransfers();
        Deadline end = Deadline.after(slow ? PATIENCE_WITH_TRANSFERS : PATIENCE);
        try (SigningGroup group = live.group()) {
            if (slow) {
                group.stopRefilling();
            }
            while (!group.isIdle() && !end.hasPassed()) {
                Pause.of(POLL);
            }
        } finally {
            closing.remove(live);
        }
    }
}
