package io.coseal.signer.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.ca.OcspAnswer;
import io.coseal.signer.ca.OcspResponder;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.port.HttpPort;
import io.coseal.signer.port.PortLimits;
import io.coseal.signer.web.PublicRouter.Route;
import io.coseal.wire.CosealException;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriUtils;

/** The public port and the metrics port, with their routes. Each kind of work has threads of its own, so that none holds up another. */
@Component
final class PlainPorts implements SmartLifecycle {
    private static final int MOST_QUEUED = 1024;

    private final List<ExecutorService> pools = new ArrayList<>();
    private final List<HttpPort> ports = new CopyOnWriteArrayList<>();
    private final ServiceFolder.Settings settings;
    private final PublicController published;
    private final HealthController health;
    private final ApiDescription description;
    private final MeterRegistry metrics;

    PlainPorts(
            ServiceFolder.Settings settings,
            PublicController published,
            HealthController health,
            ApiDescription description,
            MeterRegistry metrics) {
        this.settings = settings;
        this.published = published;
        this.health = health;
        this.description = description;
        this.metrics = metrics;
    }

    @Override
    public void start() {
        Executor files = pool("files", 6);
        Executor monitoring = pool("monitoring", 2);
        List<Route> probes = List.of(
                Route.get("/health", monitoring, any -> health.health()),
                Route.get("/health/live", Runnable::run, any -> health.live()),
                Route.get("/health/ready", files, any -> health.ready()));
        List<Route> forAll = List.of(
                ocsp(pool("ocsp", Math.max(4, Runtime.getRuntime().availableProcessors()))),
                Route.get("/crl/([^/]+)", files, match -> published.latestCrl(nameIn(match))),
                Route.get("/ca/([^/]+)", files, match -> published.certificate(nameIn(match))),
                Route.get("/metrics", monitoring, any -> health.metricsUnlessApart()),
                Route.get(
                        "/v3/api-docs(\\.yaml)?",
                        monitoring,
                        match -> description.servedAt(settings.publicUrl(), match.group(1) != null)));
        try {
            open("public", settings.publicPort(), forAll, probes);
            settings.metricsPort().ifPresent(port -> {
                Executor own = pool("metrics", 2);
                open(
                        "metrics",
                        port,
                        List.of(
                                Route.get("/metrics", own, any -> health.metrics()),
                                Route.get("/health", own, any -> health.health())),
                        probes);
            });
        } catch (CosealException e) {
            stop();
            throw e;
        }
    }

    @Override
    public void stop() {
        ports.forEach(HttpPort::close);
        ports.clear();
        pools.forEach(ExecutorService::shutdownNow);
    }

    /** They open before the TLS port, and stay open while that finishes its requests. */
    @Override
    public int getPhase() {
        return 0;
    }

    @Override
    public boolean isRunning() {
        return !ports.isEmpty();
    }

    private Route ocsp(Executor threads) {
        return new Route(
                Pattern.compile("(?s)/ocsp/([^/]+)/*(.*)"),
                List.of("GET", "HEAD", "POST"),
                threads,
                (match, request) -> request.method().equals("POST")
                        ? request.body()
                                .map(body -> published.ocspOf(nameIn(match), body.toArray()))
                                .orElseGet(() -> published.respond(OcspAnswer.MALFORMED))
                        : published.ocspInUrl(nameIn(match), match.group(2)),
                published.respond(OcspAnswer.TRY_LATER));
    }

    /** The first route that matches is taken. */
    private void open(String name, int port, List<Route> own, List<Route> probes) {
        PublicRouter router =
                new PublicRouter(Stream.concat(own.stream(), probes.stream()).toList());
        ports.add(new HttpPort(
                name,
                new InetSocketAddress(settings.listenHost(), port),
                router,
                PortLimits.usual(OcspResponder.LARGEST_REQUEST),
                metrics,
                published.clock()));
    }

    private Executor pool(String name, int threads) {
        ExecutorService pool = new ThreadPoolExecutor(
                threads,
                threads,
                0,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MOST_QUEUED),
                new DefaultThreadFactory(name, true));
        pools.add(pool);
        return pool;
    }

    /** What is badly escaped is left as it is, and names no CA. */
    private static String nameIn(MatchResult match) {
        try {
            return UriUtils.decode(match.group(1), UTF_8);
        } catch (IllegalArgumentException e) {
            return match.group(1);
        }
    }
}
