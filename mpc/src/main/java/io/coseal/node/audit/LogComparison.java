package io.coseal.node.audit;

import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Holds the nodes' logs against each other. This finds what a node's own chain cannot show: a log that
 * was rewritten with the node's key, or put back to an old copy along with its checkpoint.
 */
public final class LogComparison {
    private record Signing(String key, List<Integer> signers, Bytes digest) {}

    /** How often each node logged each signing: a message can be signed more than once. */
    private final Map<Signing, Map<Integer, Integer>> releases = new HashMap<>();

    private final Map<Signing, Map<Integer, Integer>> completions = new LinkedHashMap<>();
    private final Map<Signing, AuditEvent.Releasing> details = new LinkedHashMap<>();
    private final List<String> conflicts = new ArrayList<>();

    /**
     * @param settled whether the entry was written before any log was read. A later one may be about a
     *     signing that is missing from a log that was read earlier.
     */
    public void add(int node, AuditEntry entry, boolean settled) {
        if (entry.event() instanceof AuditEvent.Releasing release) {
            Signing signing = new Signing(release.key(), release.signers(), release.digest());
            count(releases, signing, node);
            AuditEvent.Releasing first = settled ? details.putIfAbsent(signing, release) : null;
            if (first != null && !first.certificate().equals(release.certificate())) {
                conflicts.add("node " + node + ": entry " + entry.index()
                        + " differs from another node's on what was signed");
            }
        } else if (settled && entry.event() instanceof AuditEvent.Completed done) {
            count(completions, new Signing(done.key(), done.signers(), done.digest()), node);
        }
    }

    /** @param nodesRead the nodes whose logs were added */
    public List<String> findings(Set<Integer> nodesRead) {
        List<String> findings = new ArrayList<>(conflicts);
        completions.forEach((signing, witnesses) -> {
            int made = Collections.max(witnesses.values());
            for (int signer : signing.signers) {
                if (nodesRead.contains(signer)
                        && releases.getOrDefault(signing, Map.of()).getOrDefault(signer, 0) < made) {
                    findings.add(
                            "node %d: its log lacks a signature by key %s (SHA-512 %.16s...) that nodes %s saw it take part in"
                                    .formatted(
                                            signer, Text.brief(signing.key), signing.digest.hex(), witnesses.keySet()));
                }
            }
        });
        return findings;
    }

    /** Everything for which some node gave out its part, each once. */
    public Collection<AuditEvent.Releasing> released() {
        return details.values();
    }

    private static void count(Map<Signing, Map<Integer, Integer>> counts, Signing signing, int node) {
        counts.computeIfAbsent(signing, any -> new TreeMap<>()).merge(node, 1, Integer::sum);
    }
}
