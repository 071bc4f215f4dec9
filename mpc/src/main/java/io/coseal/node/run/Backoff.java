package io.coseal.node.run;

import java.time.Duration;
import java.time.Instant;

/**
 * How long to wait after a run that ended early. Each such run adds one interval to a debt, which time pays off.
 * The wait is slight while the debt is small, so an outage heals at once. At {@link Rate#burst} intervals of debt
 * it is a whole interval, so no more than one run in an interval can end early for long.
 *
 * @param last when a run last ended early
 * @param debtMillis as it was then
 */
record Backoff(Instant last, long debtMillis) {
    static final Backoff NONE = new Backoff(Instant.EPOCH, 0);

    private static final int STEEPNESS = 4;

    record Rate(Duration interval, int burst) {}

    Backoff plusOne(Instant now, Rate rate) {
        long paid = Math.max(0, Duration.between(last, now).toMillis());
        return new Backoff(now, Math.max(0, debtMillis - paid) + rate.interval.toMillis());
    }

    /** None if the clock has been set back, or it would last for as long as the clock was wrong. */
    Duration waitAt(Instant now, Rate rate) {
        double interval = (double) rate.interval.toMillis();
        Instant end = last.plusMillis((long) (interval * Math.pow(debtMillis / interval / rate.burst, STEEPNESS)));
        return now.isBefore(last) || now.isAfter(end) ? Duration.ZERO : Duration.between(now, end);
    }
}
