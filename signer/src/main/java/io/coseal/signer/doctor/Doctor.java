package io.coseal.signer.doctor;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.mpc.link.ThisRelease;
import io.coseal.signer.api.Finding;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.ServiceAddress;
import io.coseal.wire.statement.Vitals;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks at a whole cluster from an operator's home. It changes nothing, and one check that cannot run does not stop the others. */
public final class Doctor {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** @param findings the problems first */
    public record Report(boolean healthy, List<Diagnosis> findings) {}

    private final HomeFolder home;
    private final SignerClient client;
    private final ServerLocator locator;
    private final Server service;
    private final List<Diagnosis> found = new ArrayList<>();

    private Doctor(HomeFolder home) {
        this.home = home;
        client = home.client(PATIENCE);
        locator = new ServerLocator(home, client.roster());
        service = locator.service();
    }

    public static Report examine(HomeFolder home) {
        Doctor doctor = new Doctor(home);
        doctor.client.identity();
        doctor.examine();
        List<Diagnosis> findings = doctor.found.stream()
                .distinct()
                .sorted(Comparator.comparing(Diagnosis::severity))
                .toList();
        return new Report(findings.stream().noneMatch(each -> each.severity() == Diagnosis.Severity.PROBLEM), findings);
    }

    private void examine() {
        ExpiryChecks expiry = new ExpiryChecks(client);
        run(Diagnosis.Check.EXPIRY, expiry::tlsCertificate);
        Map<Server, SignerClient> replicas = replicasThatAnswer();
        if (replicas.isEmpty()) {
            found.addAll(stoppedLocalNodes());
            return;
        }
        run(Diagnosis.Check.NODES, () -> servers(replicas));
        run(Diagnosis.Check.EXPIRY, expiry::credentials);
        run(Diagnosis.Check.EXPIRY, expiry::proposals);
        run(Diagnosis.Check.EXPIRY, expiry::certificates);
    }

    /** Each is asked by itself, since a client would go on to the next and say nothing. */
    private Map<Server, SignerClient> replicasThatAnswer() {
        ServiceAddress all = home.settings().service();
        Map<Server, SignerClient> reached = new LinkedHashMap<>();
        for (String url : all.urls()) {
            Server replica = locator.replica(url);
            try {
                SignerClient alone = new SignerClient(
                        new ServiceAddress(List.of(url), all.certificate()),
                        client.roster(),
                        client::identity,
                        PATIENCE,
                        home.clock());
                alone.status();
                reached.put(replica, alone);
            } catch (CosealException e) {
                found.add(Diagnosis.Check.SERVICE.problem(
                        replica.name(),
                        e.getMessage(),
                        e.problem() == Problem.UNAVAILABLE ? replica.start() : "coseal roster show"));
            }
        }
        return reached;
    }

    private List<Diagnosis> stoppedLocalNodes() {
        List<Integer> running = new LocalCluster(home).runningNodes();
        return client.roster().nodes().stream()
                .filter(node -> !running.contains(node.id()))
                .map(locator::node)
                .filter(server -> server.supervisor() == Server.Supervisor.CLUSTER_COMMAND)
                .map(server ->
                        Diagnosis.Check.NODES.problem(server.name(), "Its process is not running.", server.start()))
                .toList();
    }

    private Stream<Diagnosis> servers(Map<Server, SignerClient> replicas) {
        Api.ClusterStatus status = client.status();
        Instant now = client.now();
        NodeChecks nodes = new NodeChecks(locator, client.roster(), status);
        Map<Server, Vitals> vitals = new LinkedHashMap<>();
        nodes.up().forEach(node -> node.vitals().ifPresent(given -> vitals.put(nodes.server(node.id()), given)));
        Stream.of(nodes.down(), nodes.links(), nodes.quarantines(), nodes.outdated())
                .forEach(each -> each.forEach(found::add));
        replicas.forEach((replica, alone) -> run(Diagnosis.Check.DATABASE, () -> {
            Finding.All own = alone.transport().get("/findings", Finding.All.class);
            own.service()
                    .ifPresentOrElse(
                            given -> vitals.put(replica, given),
                            () -> found.add(VitalsChecks.outdated(replica, Optional.empty())));
            return own.findings().stream()
                    .flatMap(finding ->
                            restate(finding, finding.node().map(nodes::server).orElse(replica)).stream());
        }));
        List<KeyRecord> keys = new ArrayList<>();
        run(Diagnosis.Check.EPOCHS, () -> {
            keys.addAll(client.keys().stream()
                    .filter(key -> !key.spec().trust().isOffline())
                    .toList());
            return keys.stream().flatMap(key -> EpochCheck.of(client, key, status.nodesUp()));
        });
        VitalsChecks checks = new VitalsChecks(vitals);
        BiPredicate<Server, KeyRecord> holds = (server, key) -> nodes.up()
                .anyMatch(node -> key.nodes().contains(node.id())
                        && nodes.server(node.id()).equals(server));
        return Stream.of(
                        checks.clocks(now),
                        checks.disks(),
                        checks.versions(ThisRelease.VERSION),
                        checks.backups(keys, holds, now))
                .flatMap(each -> each);
    }

    /** One of the service's own findings, with whom it is about and what to run. */
    private static Optional<Diagnosis> restate(Finding finding, Server server) {
        String text = finding.text();
        String ca = finding.ca().filter(Text::isName).orElse("NAME");

        return switch (finding.check()) {
            case CLOCKS -> Optional.empty(); // Held against all clocks here, which shows whose is wrong.
            case QUORUM -> Optional.of(Diagnosis.Check.NODES.problem("cluster", text, "coseal cluster status"));
            case RECORD, DATABASE ->
                Optional.of(Diagnosis.Check.DATABASE.problem(server.name(), text, server.readLog()));
            case DISK ->
                Optional.of(Diagnosis.Check.DISKS.problem(server.name(), text, server.there("df -h " + server.path())));
            case PROFILES -> Optional.of(Diagnosis.Check.PROFILES.problem(server.name(), text, "coseal profile check"));
            case CRL -> Optional.of(Diagnosis.Check.EXPIRY.problem("CA " + ca, text, "coseal crl --ca " + ca));
            case RESPONDER ->
                Optional.of(Diagnosis.Check.EXPIRY.problem("CA " + ca, text, "coseal profile check --ca " + ca));
            case EXPIRY -> Optional.of(Diagnosis.Check.EXPIRY.problem("CA " + ca, text, "coseal ca renew " + ca));
        };
    }

    private void run(Diagnosis.Check check, Supplier<Stream<Diagnosis>> findings) {
        try {
            findings.get().forEach(found::add);
        } catch (CosealException e) {
            found.add(check.problem(service.name(), "This could not be checked: " + e.getMessage(), service.readLog()));
        }
    }
}
