package io.coseal.signer.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import io.coseal.node.policy.RateLimit;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Invariant "bounded cost": a flood of refused calls must not fill a server's disk. One class's flood does not silence another. */
public final class LogRateFilter extends Filter<ILoggingEvent> {
    static final int LINES_A_MINUTE = 300;

    private record Source(String logger, Level level) {}

    private final Map<Source, RateLimit> limits = new ConcurrentHashMap<>();

    @Override
    public FilterReply decide(ILoggingEvent event) {
        RateLimit limit = limits.computeIfAbsent(
                new Source(event.getLoggerName(), event.getLevel()),
                any -> new RateLimit(LINES_A_MINUTE, System::nanoTime));
        return limit.tryAcquire() ? FilterReply.NEUTRAL : FilterReply.DENY;
    }
}
