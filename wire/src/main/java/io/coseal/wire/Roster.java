package io.coseal.wire;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Who belongs to a cluster, and as what. Every node and client holds its own copy, and judges
 * signatures by it alone.
 *
 * @param services may connect to nodes, and ask for what a {@code ca} key's policy allows
 * @param requesters may ask for that too, and for signatures by {@code raw} keys; so may administrators
 * @param quorum how many administrators must approve an act
 */
public record Roster(
        int version,
        Bytes cluster,
        List<NodeEntry> nodes,
        List<PublicIdentity> services,
        List<PublicIdentity> requesters,
        List<PublicIdentity> administrators,
        int quorum) {
    public static final int MOST_NODES = 7;

    /** How far ahead of this machine's clock another's may be. */
    public static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    public record NodeEntry(int id, String host, int port, PublicIdentity identity) {
        public NodeEntry {
            if (id < 1 || id > 999 || port < 1 || port > 65535) {
                throw Problem.INVALID.because("a node has an id from 1 to 999, and a port from 1 to 65535");
            }
        }
    }

    public Roster {
        if (nodes.size() < 3 || nodes.size() > MOST_NODES) {
            throw Problem.INVALID.because("a cluster has 3 to " + MOST_NODES + " nodes, not " + nodes.size());
        }
        if (quorum < 1 || quorum > administrators.size()) {
            throw Problem.INVALID.because("the quorum must be from 1 to the number of administrators");
        }
        // One key under two names would count twice towards a quorum.
        List<PublicIdentity> all =
                join(nodes.stream().map(NodeEntry::identity).toList(), services, requesters, administrators);
        if (!distinct(all, PublicIdentity::name)
                || !distinct(all, PublicIdentity::publicKey)
                || !distinct(nodes, NodeEntry::id)) {
            throw Problem.INVALID.because("a name, key or node id appears twice in the roster");
        }
    }

    public List<Integer> nodeIds() {
        return nodes.stream().map(NodeEntry::id).sorted().toList();
    }

    public NodeEntry node(int id) {
        return nodes.stream()
                .filter(node -> node.id == id)
                .findFirst()
                .orElseThrow(() -> Problem.NOT_FOUND.because("there is no node " + id + ", only " + nodeIds()));
    }

    /** Everyone who may call the service or ask for a signature. */
    public List<PublicIdentity> callers() {
        return join(services, requesters, administrators);
    }

    /** The first caller who signed the statement. */
    public PublicIdentity callerOf(Signed signed) {
        return signed.signersAmong(callers()).stream()
                .findFirst()
                .orElseThrow(
                        () -> Problem.UNAUTHENTICATED.because("the request is not signed by anyone in the roster"));
    }

    /** The proposal, if a quorum has signed it and it has not expired. */
    public Proposal approved(Signed signed) {
        Proposal proposal = approvedOnce(signed);
        requireUnexpired("approval", proposal.expires(), Proposal.LIFETIME);
        // A sequence number far ahead would block every later act.
        if (proposal.sequence() > Instant.now().plus(CLOCK_SKEW).toEpochMilli()) {
            throw Problem.REFUSED.because("the approval is dated in the future. Check the clocks.");
        }
        return proposal;
    }

    /** The proposal, if a quorum has signed it, however long ago. */
    public Proposal approvedOnce(Signed signed) {
        int approvals = signed.signersAmong(administrators).size();
        if (approvals < quorum) {
            throw Problem.REFUSED.because(
                    "this needs the approval of %d administrator(s), and has %d".formatted(quorum, approvals));
        }
        return read(signed, Proposal.class);
    }

    /** The record, if every node that it names has signed it. */
    public KeyRecord acknowledged(Signed signed) {
        KeyRecord key = read(signed, KeyRecord.class);
        if (!nodesThatSigned(signed).containsAll(key.nodes())) {
            throw Problem.REFUSED.because("the record of key " + key.name() + " is not signed by all of its nodes");
        }
        return key;
    }

    /** The record, if it is also of the very key that the administrators asked for. A few nodes could invent one. */
    public KeyRecord chartered(Signed record, Signed charter) {
        KeyRecord key = acknowledged(record);
        Proposal proposal = approvedOnce(charter);
        if (!key.charter().equals(charter.digest())
                || !proposal.key().equals(Optional.of(key.name()))
                || !(proposal.act() instanceof Act.CreateKey order
                        && order.spec().equals(key.spec())
                        && order.nodes().equals(key.nodes())
                        && order.imported().equals(Optional.of(key.publicKey()).filter(any -> key.imported())))) {
            throw Problem.REFUSED.because(
                    "the record of key " + key.name() + " is not of a key that the administrators approved");
        }
        return key;
    }

    public List<Integer> nodesThatSigned(Signed signed) {
        return nodes.stream()
                .filter(node -> !signed.signersAmong(List.of(node.identity)).isEmpty())
                .map(NodeEntry::id)
                .toList();
    }

    /** Reads a statement that must be about this cluster. It checks no signature. */
    public <T extends Statement> T read(Signed signed, Class<T> type) {
        T statement = signed.unverified(type);
        if (!statement.cluster().equals(cluster)) {
            throw Problem.REFUSED.because("the statement is for another cluster");
        }
        return statement;
    }

    public static void requireUnexpired(String what, Instant expires, Duration longest) {
        Instant now = Instant.now();
        if (expires.isBefore(now)) {
            throw Problem.REFUSED.because(
                    "the " + what + " expired at " + expires + ". Make a new one, or check the clocks.");
        }
        if (expires.isAfter(now.plus(longest).plus(CLOCK_SKEW))) {
            throw Problem.REFUSED.because(
                    "the " + what + " expires too far ahead, at " + expires + ". Check the clocks.");
        }
    }

    @SafeVarargs
    private static List<PublicIdentity> join(List<PublicIdentity>... lists) {
        return Stream.of(lists).flatMap(List::stream).toList();
    }

    private static <T> boolean distinct(List<T> items, Function<T, ?> property) {
        return items.stream().map(property).distinct().count() == items.size();
    }
}
