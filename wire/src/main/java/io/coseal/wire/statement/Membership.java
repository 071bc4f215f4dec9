package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.roster.Roster;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Who belongs to a cluster in one generation of its {@link Roster}, and as what.
 *
 * @param generation from 0, at the founding
 * @param services may connect to nodes, and ask for what a {@code ca} key's policy allows
 * @param requesters may ask for that too, and for signatures by {@code raw} keys; so may administrators
 * @param custodians may hold shares, and ask for nothing
 * @param quorum how many administrators must approve an act
 */
@TypeTag("Membership")
public record Membership(
        Bytes cluster,
        int generation,
        List<NodeEntry> nodes,
        Optional<NodeEntry> provider,
        Optional<NodeEntry> combiner,
        List<PublicIdentity> services,
        List<PublicIdentity> requesters,
        List<PublicIdentity> administrators,
        List<PublicIdentity> custodians,
        int quorum,
        ServiceEndpoints frontage)
        implements Statement {
    /** The largest committee, and a node to move it to. */
    public static final int MOST_NODES = KeySpec.MOST_NODES + 1;

    public static final int MOST_ADMINISTRATORS = 32;

    /** The first release's were half as long. Its clients allow no new field here, so the length tells the two apart. */
    public static final int CLUSTER_ID_BYTES = 32;

    /** Where clients first find the service. */
    public record ServiceEndpoints(ServiceAddress api, String publicUrl) {}

    public Membership {
        if (nodes.size() < 2 || nodes.size() > MOST_NODES) {
            throw Problem.INVALID.because("a cluster has 2 to " + MOST_NODES + " nodes, not " + nodes.size());
        }
        if (quorum < 1
                || quorum > administrators.size()
                || administrators.size() > MOST_ADMINISTRATORS
                || services.isEmpty()) {
            throw Problem.INVALID.because("a cluster has a service and 1 to " + MOST_ADMINISTRATORS
                    + " administrators, and an act needs from 1 to all of them");
        }
        if (nodes.stream().anyMatch(node -> node.id() >= Helper.COMBINER.id()) || custodians.size() > MOST_NODES) {
            throw Problem.INVALID.because("a node's id is below " + Helper.COMBINER.id() + ", and there are at most "
                    + MOST_NODES + " custodians");
        }
        // One key under two names would count twice towards a quorum.
        List<NodeEntry> servers = servers(nodes, provider, combiner);
        List<PublicIdentity> all = join(
                servers.stream().map(NodeEntry::identity).toList(), services, requesters, administrators, custodians);
        if (!distinct(all, PublicIdentity::name)
                || !distinct(all, PublicIdentity::publicKey)
                || !distinct(servers, NodeEntry::id)
                || !distinct(servers, node -> node.host() + " " + node.port())) {
            throw Problem.INVALID.because("a name, key, node id or address appears twice in the roster");
        }
    }

    /** Whether revoking a CA's certificate has needed the quorum from the start. */
    public boolean wasFoundedWithRevocationQuorum() {
        return !wasFoundedByFirstRelease();
    }

    public boolean wasFoundedByFirstRelease() {
        return cluster.length() < CLUSTER_ID_BYTES;
    }

    public Optional<NodeEntry> entryOf(Helper helper) {
        return helper == Helper.PROVIDER ? provider : combiner;
    }

    /** The helper that such a key needs, if there is none here. */
    public Optional<Helper> missingFor(KeySpec spec) {
        return spec.trust().helper().filter(helper -> entryOf(helper).isEmpty());
    }

    public List<PublicIdentity> callers() {
        return join(services, requesters, administrators);
    }

    public Optional<PublicIdentity> memberNamed(String name) {
        return members().stream().filter(member -> member.name().equals(name)).findFirst();
    }

    /** Those who sign the founding roster. */
    public List<PublicIdentity> founders() {
        Stream<PublicIdentity> servers =
                servers(nodes, provider, combiner).stream().map(NodeEntry::identity);
        return join(servers.toList(), services, administrators);
    }

    public List<PublicIdentity> members() {
        return join(founders(), requesters, custodians);
    }

    /** The id of the node that has this identity. */
    public Optional<Integer> nodeWith(PublicIdentity identity) {
        return nodes.stream()
                .filter(node -> node.identity().equals(identity))
                .map(NodeEntry::id)
                .findFirst();
    }

    /** For people to compare by another channel than the one that brought the file. */
    public String fingerprint() {
        return Bytes.of(Json.bytes(this)).fingerprint();
    }

    public List<Integer> nodesThatSigned(Signed signed) {
        return nodes.stream()
                .filter(node -> !signed.signersAmong(List.of(node.identity())).isEmpty())
                .map(NodeEntry::id)
                .sorted()
                .toList();
    }

    public boolean hasQuorumOn(Signed signed) {
        return signed.signersAmong(administrators).size() >= quorum;
    }

    private static List<NodeEntry> servers(
            List<NodeEntry> nodes, Optional<NodeEntry> provider, Optional<NodeEntry> combiner) {
        return Stream.of(nodes.stream(), provider.stream(), combiner.stream())
                .flatMap(entries -> entries)
                .toList();
    }

    @SafeVarargs
    private static List<PublicIdentity> join(List<PublicIdentity>... lists) {
        return Stream.of(lists).flatMap(List::stream).toList();
    }

    private static <T> boolean distinct(List<T> items, Function<T, ?> property) {
        return items.stream().map(property).distinct().count() == items.size();
    }
}
