package io.coseal.signer.web;

import io.coseal.client.Api;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.service.Backend;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The gauges, which are read afresh at each scrape. docs/operations.md lists them. */
public final class MetricsCollector {
    private final Backend backend;
    private final PrometheusMeterRegistry registry;
    private final Map<String, MultiGauge> gauges = new HashMap<>();

    @SuppressWarnings("resource")
    public // These binders hold nothing open.
    MetricsCollector(Backend backend, PrometheusMeterRegistry registry) {
        this.backend = backend;
        this.registry = registry;
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
    }

    public synchronized String scrape() {
        Api.ClusterStatus status = backend.monitor().status();
        set("node.up", status.nodes().stream().map(node -> row(node.up() ? 1 : 0, "node", node.id())));
        set(
                "node.suspect",
                status.nodes().stream()
                        .map(node -> row(status.suspects().contains(node.id()) ? 1 : 0, "node", node.id())));
        set(
                "pool.attempts",
                status.nodes().stream()
                        .flatMap(node -> node.stocks().stream()
                                .map(stock -> row(stock.ready(), "node", node.id(), "key", stock.key()))));
        set(
                "attempts.spent",
                status.nodes().stream()
                        .flatMap(node -> node.stocks().stream()
                                .map(stock -> row(stock.spent(), "node", node.id(), "key", stock.key()))));
        set(
                "runs.ended.early",
                status.nodes().stream()
                        .flatMap(node -> node.incidents().orElse(Incidents.NONE).earlyEnds().stream()
                                .map(ends -> row(
                                        ends.count(), "node", node.id(), "set", ends.nodes(), "trust", ends.trust()))));
        List<KeyRecord> keys = backend.keys().records();
        set("key.quorum", keys.stream().map(key -> row(backend.monitor().canSign(key) ? 1 : 0, "key", key.name())));
        set(
                "key.refreshed.seconds",
                keys.stream().map(key -> row(key.epoch().made().getEpochSecond(), "key", key.name())));
        List<CaApi.Authority> authorities = backend.authorities().all().stream()
                .filter(ca -> !ca.chain().isEmpty())
                .toList();
        CaRepository table = new CaRepository(backend.database());
        set(
                "ca.expiry.seconds",
                authorities.stream().map(ca -> row(expiry(ca.chain().get(0)), "ca", ca.name())));
        set(
                "responder.expiry.seconds",
                authorities.stream()
                        .flatMap(ca -> table
                                .responder(ca.name())
                                .map(responder -> row(expiry(responder.certificate()), "ca", ca.name()))
                                .stream()));
        set(
                "crl.expiry.seconds",
                authorities.stream()
                        .flatMap(
                                ca -> table
                                        .crl(ca.name())
                                        .map(crl -> row(crl.nextUpdate().getEpochSecond(), "ca", ca.name()))
                                        .stream()));
        return registry.scrape();
    }

    private void set(String name, Stream<MultiGauge.Row<Number>> rows) {
        gauges.computeIfAbsent(name, any -> MultiGauge.builder("coseal." + name).register(registry))
                .register(rows.<MultiGauge.Row<?>>map(row -> row).toList(), true);
    }

    private static MultiGauge.Row<Number> row(long value, Object... labels) {
        return MultiGauge.Row.of(Tags.of(Stream.of(labels).map(Object::toString).toArray(String[]::new)), value);
    }

    private static long expiry(Bytes certificate) {
        return Certificates.read(certificate.toArray())
                .get(0)
                .getNotAfter()
                .toInstant()
                .getEpochSecond();
    }
}
