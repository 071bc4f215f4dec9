package io.coseal.signer.cluster;

import static java.util.stream.Collectors.joining;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.signer.api.Finding;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Incidents;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Starts, stops and looks at the processes whose folders are in a home. */
public final class LocalCluster {
    private static final Duration START_TIME = Duration.ofMinutes(3);
    private static final Duration POLL = Duration.ofMillis(300);

    public record ServiceState(
            String url, List<String> apiUrls, Optional<Long> pid, boolean up, Optional<Api.RecordStatus> record) {}

    /** @param accusers the nodes that say that the combiner has named this one */
    public record NodeState(
            int id,
            Optional<Long> pid,
            boolean up,
            List<List<Integer>> quarantinedSets,
            List<Integer> accusers,
            List<Incidents.EarlyEnds> earlyEnds) {}

    /** @param suspects the nodes that are in every set in which a check failed */
    public record State(
            ServiceState service,
            List<NodeState> nodes,
            Optional<HelperState> provider,
            Optional<HelperState> combiner,
            List<Integer> suspects,
            Optional<List<Finding>> findings) {}

    public record HelperState(Optional<Long> pid, boolean up) {}

    private final HomeFolder home;
    private final Roster roster;

    public LocalCluster(HomeFolder home) {
        this.home = home;
        roster = home.roster();
    }

    public ServerProcess node(int id) {
        return ServerProcess.node(id, home.node(id));
    }

    public ServerProcess helper(Helper helper) {
        return new ServerProcess(
                "the " + helper, helper.toString(), home.helper(helper).path(), "1g");
    }

    public ServerProcess service() {
        return ServerProcess.service(home.service());
    }

    /** Returns once the service reaches every local node, and those reach each other. */
    public void up(Consumer<String> progress) {
        up(localNodes(), progress);
    }

    /** The same for just these nodes, and the service. */
    public void up(List<Integer> nodes, Consumer<String> progress) {
        if (daemons(nodes).isEmpty()) {
            throw Problem.NOT_FOUND.because(
                    home.path() + " holds credentials only. Start the cluster where its folders are.");
        }
        Map<ServerProcess, Process> started = new LinkedHashMap<>();
        daemons(nodes).stream()
                .filter(daemon -> daemon.pid().isEmpty())
                .forEach(daemon -> started.put(daemon, daemon.start()));
        if (!started.isEmpty()) {
            progress.accept("Starting "
                    + started.keySet().stream().map(ServerProcess::name).collect(joining(", ")) + "...");
        }

        await(started, Stream.concat(nodes.stream(), runningNodes().stream()).toList(), localHelpers());
        if (started.containsKey(service())) {
            ask(home.client())
                    .flatMap(Api.ClusterStatus::record)
                    .filter(record -> record.recovered() > 0)
                    .ifPresent(record -> progress.accept(
                            "warning: the service's database was behind the nodes, as after a restore or a loss. It has taken "
                                    + record.recovered() + " record(s) from them."));
        }
    }

    /** Whether the service's folder has gone from a local cluster's home. It may only have moved, and answer from there. */
    public boolean hasLostItsService() {
        return !localNodes().isEmpty()
                && !Files.exists(home.service().keyringFile())
                && URI.create(home.settings().service().urls().get(0)).getHost().equals(LocalSetup.LOOPBACK)
                && ask(home.client(Duration.ofSeconds(6))).isEmpty();
    }

    /** The same wait, for processes that something else has started. */
    public void await() {
        await(Map.of(), localNodes(), localHelpers());
    }

    private void await(Map<ServerProcess, Process> started, List<Integer> nodes, List<Helper> helpers) {
        SignerClient client = home.client(Duration.ofSeconds(10));
        Predicate<Api.ClusterStatus> complete = status -> status.isMeshed(nodes)
                && (status.isCaughtUp() || status.nodesUp().isEmpty())
                && status.among(nodes).allMatch(node -> helpers.stream().allMatch(node::reaches));
        Deadline end = Deadline.after(START_TIME);
        while (ask(client).filter(complete).isEmpty()) {
            started.forEach((daemon, process) -> {
                if (!process.isAlive() && daemon.pid().isEmpty()) {
                    throw Problem.UNAVAILABLE.because(
                            daemon.name() + " did not start: " + daemon.lastWords() + " (see " + daemon.log() + ")");
                }
            });
            if (end.hasPassed()) {
                throw Problem.UNAVAILABLE.because(
                        "the cluster did not come up. See 'coseal cluster status', and the logs under " + home.path());
            }
            Pause.of(POLL);
        }
    }

    public void withServiceStopped(Runnable work) {
        service().askToStop();
        service().awaitExit();
        Process process;
        try {
            work.run();
        } finally {
            process = service().start();
        }
        await(Map.of(service(), process), runningNodes(), List.of());
    }

    /** The service first, so that it can finish its requests. Nodes that have left the roster stop too. */
    public void down() {
        service().askToStop();
        service().awaitExit();
        List<ServerProcess> nodes = daemons(home.nodeFolders());
        nodes.forEach(ServerProcess::askToStop);
        nodes.forEach(ServerProcess::awaitExit);
    }

    /** A node is up if the service reaches it; or, with the service down, if its process runs. */
    public State state() {
        Optional<Api.ClusterStatus> status = ask(home.client(Duration.ofSeconds(6)));
        HomeFolder.ClientSettings settings = home.settings();
        ServiceState service = new ServiceState(
                settings.publicUrl(),
                settings.service().urls(),
                service().pid(),
                status.isPresent(),
                status.flatMap(Api.ClusterStatus::record));
        return new State(
                service,
                home.roster().nodeIds().stream().map(id -> state(id, status)).toList(),
                state(Helper.PROVIDER, status),
                state(Helper.COMBINER, status),
                status.map(Api.ClusterStatus::suspects).orElse(List.of()),
                status.flatMap(any -> findings()));
    }

    /** Empty if the service does not answer, is of the first release, or does not let this caller ask. */
    private Optional<List<Finding>> findings() {
        try {
            return Optional.of(home.client(Duration.ofSeconds(15))
                    .transport()
                    .get("/findings", Finding.All.class)
                    .findings());
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    private NodeState state(int id, Optional<Api.ClusterStatus> status) {
        Optional<Api.NodeStatus> seen =
                status.flatMap(all -> all.among(List.of(id)).findFirst());
        Optional<Long> pid = node(id).pid();
        Incidents incidents = seen.flatMap(Api.NodeStatus::incidents).orElse(Incidents.NONE);
        return new NodeState(
                id,
                pid,
                seen.map(Api.NodeStatus::up).orElse(pid.isPresent()),
                seen.map(Api.NodeStatus::quarantinedSets).orElse(List.of()),
                status.map(all -> all.accusersOf(id)).orElse(List.of()),
                incidents.earlyEnds());
    }

    private Optional<HelperState> state(Helper helper, Optional<Api.ClusterStatus> status) {
        Optional<Long> pid = helper(helper).pid();
        boolean up = status.map(all -> all.isUp(helper)).orElse(pid.isPresent());
        return roster.current().entryOf(helper).map(entry -> new HelperState(pid, up));
    }

    private List<Helper> localHelpers() {
        return Stream.of(Helper.values())
                .filter(helper -> Files.isDirectory(home.helper(helper).path()))
                .toList();
    }

    public List<Integer> runningNodes() {
        return localNodes().stream().filter(id -> node(id).pid().isPresent()).toList();
    }

    private List<Integer> localNodes() {
        return roster.nodeIds().stream().filter(home.nodeFolders()::contains).toList();
    }

    private List<ServerProcess> daemons(List<Integer> nodes) {
        Stream<ServerProcess> service = Stream.of(service()).filter(daemon -> Files.isDirectory(daemon.folder()));
        Stream<ServerProcess> others = Stream.concat(
                localHelpers().stream().map(this::helper), nodes.stream().map(this::node));
        return Stream.concat(service, others).toList();
    }

    private static Optional<Api.ClusterStatus> ask(SignerClient client) {
        try {
            return Optional.of(client.status());
        } catch (CosealException e) {
            if (e.problem() != Problem.UNAVAILABLE) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
