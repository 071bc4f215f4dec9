package io.coseal.mpc.protocol;

import io.coseal.mpc.link.MessageRounds;
import io.coseal.wire.statement.KeySpec;
import java.time.Duration;

/**
 * What a group is for. Its choices follow the latency table in docs/performance.md.
 *
 * @param toClientOnly whether only the member with the lowest id learns each signature
 * @param task names the key and its epoch
 */
@SuppressWarnings("ArrayRecordComponent")
public record GroupPlan(
        Committee signers, KeySpec.SigningMode mode, boolean toClientOnly, byte[] task, GroupTuning tuning) {
    public static final int SMALL_SET = 7;
    public static final int WIDEST = 8;
    /** A busy machine reads a millisecond even on loopback. */
    private static final int NEARBY_MILLIS = 2;

    private static final Duration GARBLED_FROM = Duration.ofMillis(6);

    boolean isGarbled() {
        EvaluationMode byDistance =
                tuning.roundTrip().compareTo(GARBLED_FROM) < 0 ? EvaluationMode.SHARED : EvaluationMode.GARBLED;
        return isStrict()
                && signers.scheme().canGarble()
                && tuning.evaluation().orElse(byDistance) == EvaluationMode.GARBLED;
    }

    /** A wider batch wastes attempts, and saves batches of rounds. */
    public int width() {
        long millis = tuning.roundTrip().toMillis();
        int usual;
        if (isGarbled()) {
            usual = millis < 12 ? 1 : millis < 60 ? 2 : 4;
        } else if (isStrict()) {
            usual = millis < NEARBY_MILLIS ? 2 : widest();
        } else {

            usual = millis == 0 ? 1 : millis < NEARBY_MILLIS ? 2 : millis < 3 ? 4 : widest();
        }
        return tuning.width().orElse(usual);
    }

    /** A strict attempt's preprocessing takes some ten times the memory. A large set keeps little, as it is slow to replace. */
    public BatchSizes sizes(int width) {
        int refills = signers.signers() > SMALL_SET ? 1 : isStrict() || refill() > widest() ? 2 : 4;
        return new BatchSizes(width, refill(), refills * refill(), isGarbled());
    }

    GroupPlan settledWith(MessageRounds rounds) {
        return new GroupPlan(signers, mode, toClientOnly, task, tuning.settledWith(rounds));
    }

    boolean isStrict() {
        return mode == KeySpec.SigningMode.STRICT;
    }

    private int widest() {
        return WIDEST / signers.scheme().memoryFactor();
    }

    private int refill() {
        return signers.scheme().batchesInRefill(signers.signers(), mode) * widest();
    }
}
