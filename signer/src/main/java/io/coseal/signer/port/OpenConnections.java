package io.coseal.signer.port;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Holds a port's connections to its limits. For the I/O thread only. */
final class OpenConnections {
    private enum Reason {
        DEADLINE,
        CONNECTIONS,
        MEMORY
    }

    // In both, the one that has been there longest comes first.
    private final Set<HttpConnection> waiting = new LinkedHashSet<>();
    private final Set<HttpConnection> answering = new LinkedHashSet<>();

    private final PortLimits limits;
    private final AtomicInteger count = new AtomicInteger();
    private final Map<Reason, Counter> dropped = new EnumMap<>(Reason.class);

    OpenConnections(PortLimits limits, MeterRegistry metrics, String port) {
        this.limits = limits;
        Gauge.builder("coseal.port.connections", count::get).tag("port", port).register(metrics);
        for (Reason reason : Reason.values()) {
            dropped.put(
                    reason,
                    metrics.counter(
                            "coseal.port.dropped.connections",
                            "port",
                            port,
                            "reason",
                            reason.name().toLowerCase(Locale.ROOT)));
        }
    }

    /** On a full port, the oldest of the commoner kind makes way. So a flood of either kind cannot keep a newcomer out. */
    void add(HttpConnection connection) {
        if (count.get() >= limits.connections()) {
            drop(
                    (waiting.size() >= answering.size() ? waiting : answering)
                            .iterator()
                            .next(),
                    Reason.CONNECTIONS);
        }
        waiting.add(connection);
        count.incrementAndGet();
    }

    void remove(HttpConnection connection) {
        if (waiting.remove(connection) || answering.remove(connection)) {
            count.decrementAndGet();
        }
    }

    void noteAnswering(HttpConnection connection) {
        if (waiting.remove(connection)) {
            answering.add(connection);
        }
    }

    void noteWaiting(HttpConnection connection) {
        if (answering.remove(connection)) {
            waiting.add(connection);
        }
    }

    /** Each new CRL is a new body, and slow downloads would keep all the old ones in memory. The oldest go first. */
    void limitDownloads() {
        Set<byte[]> bodies = Collections.newSetFromMap(new IdentityHashMap<>());
        List<HttpConnection> newestFirst = new ArrayList<>(answering);
        Collections.reverse(newestFirst);
        long bytes = 0;
        for (HttpConnection connection : newestFirst) {
            byte[] body = connection.download();
            if (body.length > 0 && !bodies.contains(body)) {
                if (bytes + body.length > limits.downloadBytes()) {
                    drop(connection, Reason.MEMORY);
                } else {
                    bodies.add(body);
                    bytes += body.length;
                }
            }
        }
    }

    void dropOverdue() {
        Stream.concat(waiting.stream(), answering.stream())
                .filter(HttpConnection::isOverdue)
                .toList()
                .forEach(connection -> drop(connection, Reason.DEADLINE));
    }

    private void drop(HttpConnection connection, Reason reason) {
        requireNonNull(dropped.get(reason)).increment();
        remove(connection);
        connection.close();
    }
}
