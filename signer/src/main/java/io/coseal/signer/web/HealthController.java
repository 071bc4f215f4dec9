package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.api.Finding;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.health.HealthMonitor;
import io.coseal.wire.Problem;
import io.swagger.v3.oas.annotations.Operation;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** For monitors and load balancers, with no token. So health names only the checks, and no key, CA or file. */
@RestController
record HealthController(ServiceFolder.Settings settings, HealthMonitor monitor, MetricsCollector collector) {
    private static final MediaType PROMETHEUS = MediaType.parseMediaType("text/plain;version=0.0.4;charset=utf-8");

    /** The lists are left out while they are empty. */
    record Health(
            boolean healthy,
            int nodesUp,
            int nodes,
            long keysWithoutQuorum,
            Optional<List<Finding.Check>> failing,
            Optional<List<Finding.Check>> warnings) {}

    record Probe(boolean up) {}

    @Operation(summary = "200 if the CA can do all of its job, and 503 if not")
    @GetMapping("/health")
    ResponseEntity<Health> health() {
        HealthMonitor.Report report = monitor.report();
        return verdict(
                report.isHealthy(),
                new Health(
                        report.isHealthy(),
                        report.cluster().nodesUp().size(),
                        report.cluster().nodes().size(),
                        report.keysWithoutQuorum(),
                        checksIn(report, Finding::failing),
                        checksIn(report, finding -> !finding.failing())));
    }

    @Operation(summary = "200 while this replica's process answers")
    @GetMapping("/health/live")
    ResponseEntity<Probe> live() {
        return verdict(true, new Probe(true));
    }

    @Operation(summary = "200 if this replica can serve CRLs and OCSP, and 503 if not")
    @GetMapping("/health/ready")
    ResponseEntity<Probe> ready() {
        boolean ready = monitor.isReady();
        return verdict(ready, new Probe(ready));
    }

    @Operation(summary = "For Prometheus; only on the metrics port if there is one")
    @GetMapping("/metrics")
    ResponseEntity<byte[]> metricsUnlessApart() {
        if (settings.metricsPort().isPresent()) {
            throw Problem.NOT_FOUND.because("the metrics are on a port of their own");
        }
        return metrics();
    }

    ResponseEntity<byte[]> metrics() {
        return ResponseEntity.ok()
                .contentType(PROMETHEUS)
                .body(collector.scrape().getBytes(UTF_8));
    }

    private static Optional<List<Finding.Check>> checksIn(HealthMonitor.Report report, Predicate<Finding> which) {
        return Optional.of(report.findings().stream()
                        .filter(which)
                        .map(Finding::check)
                        .distinct()
                        .toList())
                .filter(checks -> !checks.isEmpty());
    }

    private static <T> ResponseEntity<T> verdict(boolean good, T body) {
        return ResponseEntity.status(good ? 200 : 503)
                .cacheControl(CacheControl.noStore())
                .contentType(MediaType.APPLICATION_JSON)
                .body(body);
    }
}
