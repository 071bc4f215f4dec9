package io.coseal.signer.doctor;

import io.coseal.client.Api;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.NodeEntry;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Who is up, who reaches whom, and which sets have failed a check. */
record NodeChecks(ServerLocator locator, Roster roster, Api.ClusterStatus status) {
    private static final int MANY_EARLY_ENDS = 100;

    Server server(int node) {
        return locator.node(roster.node(node));
    }

    Stream<Api.NodeStatus> up() {
        return status.among(roster.nodeIds()).filter(Api.NodeStatus::up);
    }

    Stream<Diagnosis> down() {
        List<Integer> up = status.nodesUp();
        Stream<Server> nodes =
                roster.nodeIds().stream().filter(id -> !up.contains(id)).map(this::server);
        Stream<Server> helpers = Stream.of(Helper.values())
                .filter(helper -> !up.isEmpty() && !status.isUp(helper))
                .flatMap(helper ->
                        roster.current().entryOf(helper).map(entry -> locator.helper(helper, entry)).stream());
        return Stream.concat(nodes, helpers)
                .map(server -> Diagnosis.Check.NODES.problem(
                        server.name(), "It is down, or cannot be reached.", server.start()));
    }

    Stream<Diagnosis> links() {
        return up().flatMap(node -> {
            Stream<NodeEntry> peers = up().map(Api.NodeStatus::id)
                    .filter(peer -> peer != node.id() && !node.connectedPeers().contains(peer))
                    .map(roster::node);
            Stream<NodeEntry> helpers = Stream.of(Helper.values())
                    .filter(helper -> status.isUp(helper) && !node.reaches(helper))
                    .flatMap(helper -> roster.current().entryOf(helper).stream());
            Server server = server(node.id());
            return Stream.concat(peers, helpers)
                    .map(peer -> Diagnosis.Check.LINKS.problem(
                            server.name(),
                            "It has no link to %s at %s:%d, which is up. Check the firewalls between them."
                                    .formatted(peer.identity().name(), peer.host(), peer.port()),
                            server.readLog()));
        });
    }

    Stream<Diagnosis> quarantines() {
        Stream<Diagnosis> sets = up().flatMap(node -> node.quarantinedSets().stream())
                .distinct()
                .map(set -> Diagnosis.Check.QUARANTINES.problem(
                        "nodes " + set,
                        "A check failed among them, so they do not sign together. The suspects are " + status.suspects()
                                + ". Follow the runbook for a suspected compromise before you clear the quarantine.",
                        "coseal audit log --event quarantined"));
        Stream<Diagnosis> earlyEnds = up().flatMap(node -> {
            long count = Incidents.EarlyEnds.total(
                    node.incidents().orElse(Incidents.NONE).earlyEnds());
            return Stream.of(Diagnosis.Check.QUARANTINES.advice(
                            "node " + node.id(),
                            count
                                    + " of its runs have ended early. Restarts add a few. If it keeps rising, a node may be cheating.",
                            server(node.id()).readLog()))
                    .filter(any -> count >= MANY_EARLY_ENDS);
        });
        return Stream.concat(sets, earlyEnds);
    }

    /** A node of the first release gives no vitals. */
    Stream<Diagnosis> outdated() {
        return up().filter(node -> node.vitals().isEmpty())
                .map(node -> VitalsChecks.outdated(server(node.id()), Optional.empty()));
    }
}
