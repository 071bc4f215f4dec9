package io.coseal.wire;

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
 * @param quorum how many administrators must approve an act
 */
public record Membership(
        Bytes cluster,
        int generation,
        List<Roster.NodeEntry> nodes,
        Optional<Roster.NodeEntry> provider,
        List<PublicIdentity> services,
        List<PublicIdentity> requesters,
        List<PublicIdentity> administrators,
        int quorum,
        Frontage frontage)
        implements Statement {
    /** Room for two committees with no node in common. */
    public static final int MOST_NODES = 16;

    public static final int MOST_ADMINISTRATORS = 32;

    /** Where clients first find the service. */
    public record Frontage(ServiceAddress api, String publicUrl) {}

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
        // One key under two names would count twice towards a quorum.
        List<Roster.NodeEntry> servers =
                Stream.concat(nodes.stream(), provider.stream()).toList();
        List<PublicIdentity> all =
                join(servers.stream().map(Roster.NodeEntry::identity).toList(), services, requesters, administrators);
        if (!distinct(all, PublicIdentity::name)
                || !distinct(all, PublicIdentity::publicKey)
                || !distinct(servers, Roster.NodeEntry::id)
                || !distinct(servers, node -> node.host() + " " + node.port())) {
            throw Problem.INVALID.because("a name, key, node id or address appears twice in the roster");
        }
    }

    public List<PublicIdentity> callers() {
        return join(services, requesters, administrators);
    }

    /** Those who sign the founding roster. */
    public List<PublicIdentity> founders() {
        return join(
                Stream.concat(nodes.stream(), provider.stream())
                        .map(Roster.NodeEntry::identity)
                        .toList(),
                services,
                administrators);
    }

    public List<PublicIdentity> members() {
        return join(founders(), requesters);
    }

    /** For people to compare by another channel than the one that brought the file. */
    public String fingerprint() {
        return Bytes.of(Json.bytes(this)).fingerprint();
    }

    List<Integer> nodesThatSigned(Signed signed) {
        return nodes.stream()
                .filter(node -> !signed.signersAmong(List.of(node.identity())).isEmpty())
                .map(Roster.NodeEntry::id)
                .sorted()
                .toList();
    }

    boolean hasQuorumOn(Signed signed) {
        return signed.signersAmong(administrators).size() >= quorum;
    }

    @SafeVarargs
    private static List<PublicIdentity> join(List<PublicIdentity>... lists) {
        return Stream.of(lists).flatMap(List::stream).toList();
    }

    private static <T> boolean distinct(List<T> items, Function<T, ?> property) {
        return items.stream().map(property).distinct().count() == items.size();
    }
}
