package io.coseal.signer.nodes;

import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.wire.Deadline;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Preprocessing;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How long the service waits for one kind of key. A node that hangs is noticed sooner, by its peers.
 *
 * @param turn for a request's turn, behind others
 * @param call for one signing set
 * @param giveUp for all sets, from the request's arrival. It is less than a command waits.
 */
record SigningTimes(Duration turn, Duration call, Duration giveUp) {
    private static final Duration TURN = Duration.ofSeconds(15);
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration LONG = Duration.ofSeconds(110);

    static SigningTimes of(KeySpec spec) {
        boolean strict = spec.mode() == KeySpec.SigningMode.STRICT;
        if (spec.trust().usesObliviousTransfer()) {
            Duration all = Preprocessing.LONGEST_SIGNING;
            return new SigningTimes(MINUTE, strict ? all : MINUTE.multipliedBy(spec.signers()), all);
        }
        // A member's preprocessing grows with its set, and strict mode takes hundreds of rounds.
        if (spec.signers() > GroupPlan.SMALL_SET) {
            return new SigningTimes(TURN, LONG, LONG);
        }
        return strict
                ? new SigningTimes(TURN, MINUTE, LONG)
                : new SigningTimes(TURN, NodeClient.CALL_TIME, Duration.ofSeconds(45));
    }

    /** The usual time is always given in full, so that a node's own account of a failure comes first. */
    Duration callUntil(Deadline end) {
        return Collections.max(List.of(NodeClient.CALL_TIME, Collections.min(List.of(call, end.remaining()))));
    }
}
