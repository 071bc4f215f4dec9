package io.coseal.mpc.protocol;

import io.coseal.mpc.link.Conversation;
import io.coseal.wire.KeySpec;
import java.time.Duration;

/**
 * What a group is for. Its choices follow the latency table in docs/performance.md.
 *
 * @param toClientOnly whether only the member with the lowest id learns each signature
 * @param task names the key and its epoch
 */
@SuppressWarnings("ArrayRecordComponent")
public record Plan(Committee signers, KeySpec.SigningMode mode, boolean toClientOnly, byte[] task, Tuning tuning) {
    public static final int SMALL_SET = 7;
    private static final Duration GARBLED_FROM = Duration.ofMillis(6);

    boolean isGarbled() {
        Evaluation byDistance = tuning.roundTrip().compareTo(GARBLED_FROM) < 0 ? Evaluation.SHARED : Evaluation.GARBLED;
        return isStrict()
                && signers.trust().needsProvider()
                && tuning.evaluation().orElse(byDistance) == Evaluation.GARBLED;
    }

    /** A wider batch wastes attempts, and saves batches of rounds. */
    public int width() {
        long millis = tuning.roundTrip().toMillis();
        int usual;
        if (isGarbled()) {
            usual = millis < 12 ? 1 : millis < 60 ? 2 : 4;
        } else if (isStrict()) {
            usual = millis < 1 ? 2 : widest();
        } else {
            usual = millis < 1 ? 1 : millis < 3 ? 4 : widest();
        }
        return tuning.width().orElse(usual);
    }

    /** A strict attempt's preprocessing takes some ten times the memory. A large set keeps little, as it is slow to replace. */
    public Pace pace(int width) {
        int refills = signers.signers() > SMALL_SET ? 1 : isStrict() || refill() > widest() ? 2 : 4;
        return new Pace(width, refill(), refills * refill(), isGarbled());
    }

    Plan settledWith(Conversation conversation) {
        return new Plan(signers, mode, toClientOnly, task, tuning.settledWith(conversation));
    }

    boolean isStrict() {
        return mode == KeySpec.SigningMode.STRICT;
    }

    /** Shares with MACs take twenty times the memory. */
    private int widest() {
        return signers.trust().needsProvider() ? 4 : 8;
    }

    /** A refill's rounds are the same for any number of attempts, and among three they are most of what the links cost. */
    private int refill() {
        return signers.trust() == KeySpec.Trust.MAJORITY && signers.signers() == 3 && !isStrict()
                ? 2 * widest()
                : widest();
    }
}
