package io.coseal.signer.cli;

import io.coseal.signer.cluster.Home;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.Json;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "cluster", description = "Set up, start, stop and look at a cluster.")
final class ClusterCommand {
    private final Console console;

    ClusterCommand(Console console) {
        this.console = console;
    }

    @Command(description = "Set up a cluster on this machine's free loopback ports.")
    void init(
            @Option(names = "--nodes", paramLabel = "N", defaultValue = "4", description = "3 to 7. Default: 4.")
                    int nodes,
            @Option(
                            names = "--admins",
                            paramLabel = "N",
                            defaultValue = "1",
                            description = "How many administrators. Default: 1.")
                    int admins,
            @Option(
                            names = "--approvals",
                            paramLabel = "M",
                            description = "How many of them an act needs. Default: a majority.")
                    Optional<Integer> approvals,
            @Option(
                            names = "--database",
                            paramLabel = "URL",
                            description = "A PostgreSQL JDBC URL, in place of embedded H2.")
                    Optional<String> database) {
        Home home = console.home();
        new LocalSetup(nodes, admins, approvals.orElse(admins / 2 + 1), database).create(home);
        console.progress("Set up " + nodes + " nodes and a service in " + home.path()
                + ". Start them with 'coseal cluster up'.");
        if (admins > 1) {
            console.progress("You are admin-1. Move each folder in "
                    + home.administrator("").path() + " to its owner, as their COSEAL_HOME.");
        }
    }

    @Command(description = "Start what is not running, and wait for it.")
    void up() {
        new LocalCluster(console.home()).up(console::progress);
        console.progress("The cluster is up, at " + console.home().settings().publicUrl());
    }

    @Command(description = "Stop the service and the nodes. Nothing is lost.")
    void down() {
        new LocalCluster(console.home()).down();
        console.progress("The cluster is down.");
    }

    @Command(description = "Show what is up.")
    void status(@Option(names = "--json", description = "For scripts.") boolean json) {
        LocalCluster.State state = new LocalCluster(console.home()).state();
        if (json) {
            console.out().print(Json.prettyWithNulls(state));
            return;
        }
        LocalCluster.ServiceState service = state.service();
        console.table(
                List.of("PART", "STATE", "PID", "NOTE"),
                Stream.concat(
                        Stream.of(row("service", service.up(), service.pid(), service.url())),
                        state.nodes().stream()
                                .map(node -> row(
                                        "node " + node.id(),
                                        node.up(),
                                        node.pid(),
                                        node.quarantinedSets().isEmpty()
                                                ? ""
                                                : "has quarantined " + node.quarantinedSets()))));
    }

    @Command(
            name = "clear-quarantine",
            description = "Let sets of nodes in which a check failed sign again. Find the cause first.")
    void clearQuarantine(@Mixin Waiting waiting) {
        console.progress("Cleared at nodes " + waiting.proposer(console).clearQuarantine() + ".");
    }

    private static List<Object> row(String part, boolean up, Optional<Long> pid, String note) {
        return List.of(part, up ? "up" : "down", pid.map(String::valueOf).orElse("-"), note);
    }
}
