package io.coseal.node.net;

import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The links that one process keeps under one generation of the roster.
 *
 * @param accepted who may connect, each with its {@link Connection#peerId}
 */
public record LinkPlan(
        Identity self,
        Optional<InetSocketAddress> listening,
        Map<PublicIdentity, Integer> accepted,
        List<NodeEntry> dialled) {
    /** Of two nodes, the one with the higher id dials. */
    public static LinkPlan ofNode(Identity self, String listenHost, NodeEntry own, Membership members) {
        Map<PublicIdentity, Integer> accepted =
                byIdentity(members.nodes().stream().filter(node -> node.id() > own.id()));
        members.services().forEach(service -> accepted.put(service, Connection.SERVICE));
        Stream<NodeEntry> lower = members.nodes().stream().filter(node -> node.id() < own.id());
        Stream<NodeEntry> helpers = Stream.of(Helper.values())
                .flatMap(role -> members.entryOf(role).stream()
                        .map(entry -> new NodeEntry(role.id(), entry.host(), entry.port(), entry.identity())));
        return new LinkPlan(
                self,
                addressOf(listenHost, own),
                accepted,
                Stream.concat(lower, helpers).toList());
    }

    public static LinkPlan ofHelper(Identity self, String listenHost, NodeEntry own, Membership members) {
        return new LinkPlan(self, addressOf(listenHost, own), byIdentity(members.nodes().stream()), List.of());
    }

    public static LinkPlan ofService(Identity self, Membership members) {
        return new LinkPlan(self, Optional.empty(), Map.of(), members.nodes());
    }

    private static Map<PublicIdentity, Integer> byIdentity(Stream<NodeEntry> nodes) {
        Map<PublicIdentity, Integer> ids = new HashMap<>();
        nodes.forEach(node -> ids.put(node.identity(), node.id()));
        return ids;
    }

    private static Optional<InetSocketAddress> addressOf(String listenHost, NodeEntry own) {
        return Optional.of(InetSocketAddress.createUnresolved(listenHost, own.port()));
    }
}
