package io.coseal.client;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.PoolLevel;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TransferProgress;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.statement.Vitals;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The bodies of the service's routes for keys and approvals. */
public final class Api {
    public static final String ROOT = "/api/v1";

    /** On every answer, so that a client learns when its roster is behind. */
    public static final String GENERATION = "Coseal-Roster-Generation";

    private Api() {}

    /**
     * @param record a {@link KeyRecord}, signed by all of its nodes
     * @param charter the approved proposal that the record names
     * @param terms the approved proposal that set the key's policy last, or else the one that made the key
     */
    public record KeyEntry(Signed record, Signed charter, Signed terms) {}

    /** Makes a node's answer fresh. */
    public record Challenge(Bytes nonce) {}

    /** Each a node's signed {@link Statement.Terms} or {@link Statement.LatestInstallation}. */
    public record Attestations(List<Signed> words) {}

    public record KeyList(List<KeyEntry> keys) {}

    /** @param request a signed {@link Statement.SignRequest} for the message */
    public record SignOrder(Signed request, Bytes message) {}

    public record SignatureResult(Bytes signature) {}

    /** The optional fields are absent if the node is down, or it or the service is of the first release. */
    public record NodeStatus(
            int id,
            boolean up,
            List<Integer> connectedPeers,
            boolean reachesProvider,
            List<List<Integer>> quarantinedSets,
            List<PoolLevel> stocks,
            Optional<Incidents> incidents,
            Optional<Vitals> vitals,
            Optional<List<TransferProgress>> progress) {
        public boolean reaches(Helper helper) {
            return helper == Helper.PROVIDER ? reachesProvider : connectedPeers.contains(helper.id());
        }
    }

    /**
     * How the service's database stands to the nodes' record.
     *
     * @param caughtUp until it is, the service answers for no CA
     * @param recovered how many keys, CRLs and entries the database lacked when the service started
     * @param revocationQuorum whether revoking a CA's certificate needs the administrators' quorum
     */
    public record RecordStatus(boolean caughtUp, long recovered, boolean revocationQuorum) {}

    /** @param record absent from a service of the first release, or one whose database fails */
    public record ClusterStatus(List<NodeStatus> nodes, Optional<RecordStatus> record) {
        public ClusterStatus(List<NodeStatus> nodes) {
            this(nodes, Optional.empty());
        }

        public boolean isCaughtUp() {
            return record.map(RecordStatus::caughtUp).orElse(true);
        }

        public boolean isUp(Helper helper) {
            return nodes.stream().anyMatch(node -> node.reaches(helper));
        }

        /** Whether one of its members would refuse to work in it. */
        public boolean isQuarantined(List<Integer> set, TrustModel trust) {
            return among(set)
                    .flatMap(node -> node.incidents.orElse(Incidents.NONE).quarantines().stream())
                    .anyMatch(held -> held.bars(set, trust));
        }

        /** The other nodes that say that the combiner has named this one as a cheater. */
        public List<Integer> accusersOf(int id) {
            return nodes.stream()
                    .filter(node -> node.id != id && node.quarantinedSets.contains(List.of(id)))
                    .map(NodeStatus::id)
                    .toList();
        }

        /** The nodes that are in every set in which a check failed. With one cheater, it is among them. */
        public List<Integer> suspects() {
            List<List<Integer>> failed = failedSets();
            return nodes.stream()
                    .map(NodeStatus::id)
                    .filter(id -> !failed.isEmpty() && failed.stream().allMatch(set -> set.contains(id)))
                    .toList();
        }

        /** A node's word counts only for sets that it is in, so it cannot clear itself by blaming others. */
        private List<List<Integer>> failedSets() {
            return nodes.stream()
                    .flatMap(node -> node.quarantinedSets.stream().filter(set -> set.contains(node.id)))
                    .toList();
        }

        public Stream<NodeStatus> among(List<Integer> ids) {
            return nodes.stream().filter(node -> ids.contains(node.id));
        }

        /** Whether these nodes are up, and each reaches all the others. */
        public boolean isMeshed(List<Integer> ids) {
            return among(ids)
                    .allMatch(node -> node.up
                            && ids.stream().allMatch(peer -> peer == node.id || node.connectedPeers.contains(peer)));
        }

        public List<Integer> nodesUp() {
            return nodes.stream().filter(NodeStatus::up).map(NodeStatus::id).toList();
        }
    }

    public enum ProposalState {
        WAITING,
        /** Approved, and waiting for the key's custodians. */
        CUSTODY,
        RUNNING,
        DONE,
        FAILED,
        REJECTED,
        EXPIRED;

        public boolean isOpen() {
            return this == WAITING || this == CUSTODY || this == RUNNING;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * What an act gave.
     *
     * @param attestation the nodes' receipts, or their record of a new key
     * @param signature on the bytes that were approved
     */
    public record Outcome(Optional<Signed> attestation, Optional<Bytes> signature) {}

    /** @param detail why it failed, or who rejected it */
    public record ProposalEntry(
            String id, Signed proposal, ProposalState state, String detail, Optional<Outcome> outcome) {}

    public record ProposalList(List<ProposalEntry> proposals) {}

    public record Rejection(String reason) {}

    /** An error, as RFC 9457 has it. */
    public record ProblemDetails(String title, int status, String detail) {}
}
