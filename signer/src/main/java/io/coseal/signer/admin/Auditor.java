package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.node.audit.Attribution;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.LogComparison;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.roster.Roster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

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
        LogComparison comparison = new LogComparison();
        NodeLogs.Outcome logs = NodeLogs.read(client, comparison::add);
        logs.nodesDown().forEach(node -> findings.add("node " + node + ": it is down, so its log was not read"));
        findings.addAll(logs.findings());
        findings.addAll(comparison.findings(Set.copyOf(logs.nodesRead())));
        List<AuditEvent.Releasing> certificates = comparison.released().stream()
                .filter(release -> release.certificate().isPresent())
                .toList();
        long outside = checkRecords(certificates);
        findings.replaceAll(Text::printable);
        return new Report(logs.nodesRead(), logs.entries(), certificates.size() - outside, outside, findings);
    }

    /** The service cannot excuse a certificate of its own by denying that the key has a CA. */
    private long checkRecords(List<AuditEvent.Releasing> certificates) {
        CaClient cas = new CaClient(client);
        Map<String, Set<Bytes>> recordedByKey = new HashMap<>();
        for (CaApi.Authority authority : cas.authorities()) {
            List<CaApi.Authority> generations = cas.lineage(authority.name()).generations().stream()
                    .map(CaApi.Generation::authority)
                    .toList();
            Set<Bytes> digests = new IssuanceRecordCheck(
                            cas,
                            authority.name(),
                            generations.stream().flatMap(this::publicKeyOf).toList())
                    .digestsOfTrueRecords(findings::add);
            generations.forEach(generation -> recordedByKey.put(generation.key(), digests));
        }
        long outside = 0;
        for (AuditEvent.Releasing release : certificates) {
            boolean byService = release.approvers().isEmpty()
                    && roster.services().stream()
                            .anyMatch(service -> service.name()
                                    .equals(Attribution.parse(release.requester())
                                            .requester()));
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

    /** A deleted key has no record, but the administrators signed its certificate. */
    private Stream<SubjectPublicKeyInfo> publicKeyOf(CaApi.Authority generation) {
        return client.findKey(generation.key())
                .map(key -> Stream.of(
                        SubjectPublicKeyInfo.getInstance(key.publicKey().toArray())))
                .orElseGet(() -> new CaClient(client)
                        .verifiedGenerations(generation.name()).stream()
                                .filter(each -> each.authority().key().equals(generation.key()))
                                .map(each -> each.authority().certificate().getSubjectPublicKeyInfo()));
    }
}
