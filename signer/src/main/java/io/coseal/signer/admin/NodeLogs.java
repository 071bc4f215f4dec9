package io.coseal.signer.admin;

import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.node.audit.AuditEntry;
import io.coseal.node.audit.LogCheck;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the log of each node that is up, and verifies it against that node's fresh, signed checkpoint. */
final class NodeLogs {
    @FunctionalInterface
    interface Reader {
        /** @param settled whether the entry was written before any log was read */
        void read(int node, AuditEntry entry, boolean settled);
    }

    /** @param findings what is wrong with the logs that were read */
    record Outcome(List<Integer> nodesRead, List<Integer> nodesDown, long entries, List<String> findings) {}

    private final SignerClient client;
    private final List<String> findings = new ArrayList<>();

    private NodeLogs(SignerClient client) {
        this.client = client;
    }

    static Outcome read(SignerClient client, Reader reader) {
        return new NodeLogs(client).readAll(reader);
    }

    private Outcome readAll(Reader reader) {
        List<Integer> up = client.status().nodesUp();
        // What any node had logged by the first round, its partners had released by the second.
        Map<Integer, Statement.Checkpoint> first = checkpoints(up);
        Map<Integer, Statement.Checkpoint> second = checkpoints(first.keySet());
        second.forEach((node, checkpoint) -> {
            long settled = requireNonNull(first.get(node)).entries();
            findings.addAll(LogCheck.run(
                    node,
                    checkpoint,
                    offset -> logOf(node, offset),
                    entry -> reader.read(node, entry, entry.index() <= settled)));
        });
        return new Outcome(
                List.copyOf(second.keySet()),
                client.roster().nodeIds().stream()
                        .filter(node -> !up.contains(node))
                        .toList(),
                second.values().stream()
                        .mapToLong(Statement.Checkpoint::entries)
                        .sum(),
                findings);
    }

    private Map<Integer, Statement.Checkpoint> checkpoints(Collection<Integer> nodes) {
        Map<Integer, Statement.Checkpoint> checkpoints = new TreeMap<>();
        for (int node : nodes) {
            Bytes nonce = Bytes.random(16);
            Signed signed =
                    client.transport().post("/nodes/" + node + "/checkpoints", new Api.Challenge(nonce), Signed.class);
            Statement.Checkpoint checkpoint = client.roster().read(signed, Statement.Checkpoint.class);
            if (client.roster().nodesThatSigned(signed).contains(node)
                    && checkpoint.nonce().equals(nonce)) {
                checkpoints.put(node, checkpoint);
            } else {
                findings.add("node " + node + ": the service passed on a checkpoint that is stale, or not the node's");
            }
        }
        return checkpoints;
    }

    private Bytes logOf(int node, long offset) {
        String path = "/nodes/" + node + "/log?offset=" + offset;
        return client.transport().get(path, CaApi.LogPage.class).bytes();
    }
}
