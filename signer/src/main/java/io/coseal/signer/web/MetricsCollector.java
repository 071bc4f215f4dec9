package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.nodes.ClusterMonitor;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.store.CaGeneration;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.PoolLevel;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.Time;
import org.springframework.stereotype.Component;

/** The gauges, which are read afresh at each scrape. docs/operations.md lists them. */
@Component
final class MetricsCollector {
    private final Map<String, MultiGauge> gauges = new HashMap<>();
    private final PrometheusMeterRegistry registry;
    private final ClusterMonitor monitor;
    private final KeyRegistry keys;
    private final CaRegistry cas;

    MetricsCollector(PrometheusMeterRegistry registry, ClusterMonitor monitor, KeyRegistry keys, CaRegistry cas) {
        this.registry = registry;
        this.monitor = monitor;
        this.keys = keys;
        this.cas = cas;
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
    }

    synchronized String scrape() {
        Map<String, List<MultiGauge.Row<?>>> rows = new HashMap<>();
        Readings readings = (name, value, labels) -> rows.computeIfAbsent(name, any -> new ArrayList<>())
                .add(MultiGauge.Row.of(
                        Tags.of(Stream.of(labels).map(Object::toString).toArray(String[]::new)), value));
        Api.ClusterStatus status = monitor.status();
        status.nodes().forEach(node -> read(node, status.suspects().contains(node.id()), readings));
        for (KeyRecord key : keys.records()) {
            readings.add("key.quorum", monitor.canSign(key) ? 1 : 0, "key", key.name());
            readings.add("key.refreshed.seconds", key.epoch().made().getEpochSecond(), "key", key.name());
        }
        cas.certified().forEach(issuer -> read(issuer, readings));
        rows.keySet()
                .forEach(name -> gauges.computeIfAbsent(
                        name, any -> MultiGauge.builder("coseal." + name).register(registry)));
        gauges.forEach((name, gauge) -> gauge.register(rows.getOrDefault(name, List.of()), true));
        return registry.scrape();
    }

    private static void read(Api.NodeStatus node, boolean suspect, Readings readings) {
        readings.add("node.up", node.up() ? 1 : 0, "node", node.id());
        readings.add("node.suspect", suspect ? 1 : 0, "node", node.id());
        for (PoolLevel pool : node.stocks()) {
            readings.add("pool.attempts", pool.ready(), "node", node.id(), "key", pool.key());
            readings.add("attempts.spent", pool.spent(), "node", node.id(), "key", pool.key());
        }
        for (Incidents.EarlyEnds ends : node.incidents().orElse(Incidents.NONE).earlyEnds()) {
            readings.add(
                    "runs.ended.early", ends.count(), "node", node.id(), "set", ends.nodes(), "trust", ends.trust());
        }
    }

    private void read(CaGeneration issuer, Readings readings) {
        String ca = issuer.address();
        readings.add("ca.expiry.seconds", expiry(issuer.authority().chain().get(0)), "ca", ca);
        cas.repository()
                .responder(issuer.key())
                .ifPresent(key -> readings.add("responder.expiry.seconds", expiry(key.certificate()), "ca", ca));
        cas.repository()
                .crl(issuer.key())
                .ifPresent(crl ->
                        readings.add("crl.expiry.seconds", crl.nextUpdate().getEpochSecond(), "ca", ca));
    }

    private static long expiry(Bytes certificate) {
        Time end = Certificate.getInstance(certificate.toArray()).getEndDate();
        return end.getDate().toInstant().getEpochSecond();
    }

    private interface Readings {
        void add(String gauge, long value, Object... labels);
    }
}
