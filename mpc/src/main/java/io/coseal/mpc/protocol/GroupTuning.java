package io.coseal.mpc.protocol;

import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Step;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/**
 * What one member brings to the choice of a group's batch width and {@link EvaluationMode}, or what all have settled on.
 *
 * @param roundTrip of its slowest link
 * @param evaluation if its operator has fixed that
 * @param width if a benchmark has fixed that
 */
public record GroupTuning(Duration roundTrip, Optional<EvaluationMode> evaluation, Optional<Integer> width) {
    public static final GroupTuning NEARBY = new GroupTuning(Duration.ZERO, Optional.empty(), Optional.empty());

    private static final int LONGEST_MILLIS = 127;

    /** The slowest link decides, and shared evaluation wins where operators differ. */
    GroupTuning settledWith(MessageRounds rounds) {
        byte[] own = {
            // On any real link a round costs CPU, however short it is.
            (byte) Math.min(LONGEST_MILLIS, roundTrip.isZero() ? 0 : Math.max(1, roundTrip.toMillis())),
            (byte) (int) width.orElse(0),
            flag(EvaluationMode.SHARED),
            flag(EvaluationMode.GARBLED)
        };
        List<byte[]> all = rounds.exchange(Step.WIDTH, own);
        IntUnaryOperator most =
                field -> all.stream().mapToInt(body -> body[field] & 0xff).max().orElseThrow();
        Optional<EvaluationMode> fixed = most.applyAsInt(2) > 0
                ? Optional.of(EvaluationMode.SHARED)
                : Optional.of(EvaluationMode.GARBLED).filter(any -> most.applyAsInt(3) > 0);
        return new GroupTuning(
                Duration.ofMillis(most.applyAsInt(0)),
                fixed,
                Optional.of(most.applyAsInt(1)).filter(given -> given > 0));
    }

    private byte flag(EvaluationMode which) {
        return (byte) (evaluation.equals(Optional.of(which)) ? 1 : 0);
    }
}
