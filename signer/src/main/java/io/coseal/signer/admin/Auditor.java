package io.coseal.signer.admin;

import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.LogCheck;
import io.coseal.node.audit.LogComparison;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Verifies every node's log, holds the logs against each other, and holds them against the CA's records. */
public final class Auditor {
    /**
     * @param certificates how many of those that the nodes logged were looked for in the CA's records
     * @param outside how many were signed for outside CA software, which keeps its own records
     */
    public record Report(
            List<Integer> nodesRead, long entries, long certificates, long outside, List<String> findings) {}

    private final SignerClient client;
    private final Roster roster;
    private final List<String> findings = new ArrayList<>();

    private Auditor(SignerClient client) {
        this.client = client;
        roster = client.roster();
    }

    public static Report run(SignerClient client) {
        return new Auditor(client).audit();
    }

    private Report audit() {
        List<Integer> up = client.status().nodesUp();
        roster.nodeIds().stream()
                .filter(node -> !up.contains(node))
                .forEach(node -> findings.add("node " + node + ": it is down, so its log was not read"));
        // What any node had logged by the first round, its partners had released by the second.
        Map<Integer, Statement.Checkpoint> first = checkpoints(up);
        Map<Integer, Statement.Checkpoint> second = checkpoints(first.keySet());
        LogComparison comparison = new LogComparison();
        second.forEach((node, checkpoint) -> {
            long settled = requireNonNull(first.get(node)).entries();
            findings.addAll(LogCheck.run(
                    node,
                    checkpoint,
                    offset -> logOf(node, offset),
                    entry -> comparison.add(node, entry, entry.index() <= settled)));
        });
        findings.addAll(comparison.findings(second.keySet()));
        List<AuditEvent.Releasing> certificates = comparison.released().stream()
                .filter(release -> release.certificate().isPresent())
                .toList();
        long outside = checkRecords(certificates);
        long entries = second.values().stream()
                .mapToLong(Statement.Checkpoint::entries)
                .sum();
        findings.replaceAll(Text::printable);
        return new Report(List.copyOf(second.keySet()), entries, certificates.size() - outside, outside, findings);
    }

    private Map<Integer, Statement.Checkpoint> checkpoints(Collection<Integer> nodes) {
        Map<Integer, Statement.Checkpoint> checkpoints = new TreeMap<>();
        for (int node : nodes) {
            Bytes nonce = Bytes.random(16);
            Signed signed =
                    client.transport().post("/nodes/" + node + "/checkpoints", new Api.Challenge(nonce), Signed.class);
            Statement.Checkpoint checkpoint = roster.read(signed, Statement.Checkpoint.class);
            if (roster.nodesThatSigned(signed).contains(node)
                    && checkpoint.nonce().equals(nonce)) {
                checkpoints.put(node, checkpoint);
            } else {
                findings.add("node " + node + ": the service passed on a checkpoint that is stale, or not the node's");
            }
        }
        return checkpoints;
    }

    /** The service cannot excuse a certificate of its own by denying that the key has a CA. */
    private long checkRecords(List<AuditEvent.Releasing> certificates) {
        CaClient cas = new CaClient(client);
        Map<String, Set<Bytes>> recordedByKey = new HashMap<>();
        for (CaApi.Authority authority : cas.authorities()) {
            IssuanceRecordCheck check = new IssuanceRecordCheck(cas, authority.name(), client.key(authority.key()));
            recordedByKey.put(authority.key(), check.digestsOfTrueRecords(findings::add));
        }
        long outside = 0;
        for (AuditEvent.Releasing release : certificates) {
            boolean byService = release.approvers().isEmpty()
                    && roster.services().stream()
                            .anyMatch(service -> service.name().equals(release.requester()));
            AuditEvent.IssuedCertificate certificate = release.certificate().orElseThrow();
            if (!byService && !recordedByKey.containsKey(release.key())) {
                outside++;
            } else if (!recordedByKey.getOrDefault(release.key(), Set.of()).contains(release.digest())) {
                findings.add("certificate %s for '%s' %s"
                                .formatted(certificate.serial(), certificate.subject(), certificate.names())
                        + " was signed with key %s at the request of %s".formatted(release.key(), release.requester())
                        + ", but is not in the CA's records");
            }
        }
        return outside;
    }

    private Bytes logOf(int node, long offset) {
        String path = "/nodes/" + node + "/log?offset=" + offset;
        return client.transport().get(path, CaApi.LogPage.class).bytes();
    }
}
