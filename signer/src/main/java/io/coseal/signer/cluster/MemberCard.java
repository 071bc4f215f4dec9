package io.coseal.signer.cluster;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The public file by which a member makes itself known to those who draft the roster. */
@FormatVersion(1)
public record MemberCard(
        Role role, PublicIdentity identity, Optional<NodeEntry> node, Optional<Membership.ServiceEndpoints> frontage) {
    public enum Role {
        NODE,
        PROVIDER,
        COMBINER,
        SERVICE,
        ADMINISTRATOR,
        REQUESTER,
        CUSTODIAN;

        /** Of a server that nodes connect to. */
        public static Role ofId(int id) {
            return id == Helper.PROVIDER.id() ? PROVIDER : id == Helper.COMBINER.id() ? COMBINER : NODE;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public MemberCard {
        if ((role == Role.NODE || role == Role.PROVIDER || role == Role.COMBINER) != node.isPresent()
                || node.filter(entry -> role != Role.ofId(entry.id())
                                || !entry.identity().equals(identity))
                        .isPresent()
                || (role == Role.SERVICE) != frontage.isPresent()) {
            throw Problem.INVALID.because("the card's parts do not fit its role");
        }
    }

    public static MemberCard of(NodeEntry node) {
        return new MemberCard(Role.ofId(node.id()), node.identity(), Optional.of(node), Optional.empty());
    }

    public static MemberCard ofService(PublicIdentity identity, Membership.ServiceEndpoints frontage) {
        return new MemberCard(Role.SERVICE, identity, Optional.empty(), Optional.of(frontage));
    }

    public static MemberCard ofPerson(Role role, PublicIdentity identity) {
        return new MemberCard(role, identity, Optional.empty(), Optional.empty());
    }

    public static List<MemberCard> allIn(Membership members) {
        return Stream.of(
                        members.nodes().stream().map(MemberCard::of),
                        members.provider().stream().map(MemberCard::of),
                        members.combiner().stream().map(MemberCard::of),
                        members.services().stream().map(service -> ofService(service, members.frontage())),
                        members.administrators().stream().map(person -> ofPerson(Role.ADMINISTRATOR, person)),
                        members.requesters().stream().map(person -> ofPerson(Role.REQUESTER, person)),
                        members.custodians().stream().map(person -> ofPerson(Role.CUSTODIAN, person)))
                .flatMap(cards -> cards)
                .toList();
    }

    public static Membership membership(Bytes cluster, int generation, List<MemberCard> cards, int quorum) {
        Function<Role, List<PublicIdentity>> with = role -> cards.stream()
                .filter(card -> card.role == role)
                .map(MemberCard::identity)
                .toList();
        Function<Role, Stream<NodeEntry>> servers =
                role -> cards.stream().filter(card -> card.role == role).flatMap(card -> card.node.stream());
        return new Membership(
                cluster,
                generation,
                servers.apply(Role.NODE)
                        .sorted(Comparator.comparing(NodeEntry::id))
                        .toList(),
                servers.apply(Role.PROVIDER).findFirst(),
                servers.apply(Role.COMBINER).findFirst(),
                with.apply(Role.SERVICE),
                with.apply(Role.REQUESTER),
                with.apply(Role.ADMINISTRATOR),
                with.apply(Role.CUSTODIAN),
                quorum,
                cards.stream()
                        .flatMap(card -> card.frontage.stream())
                        .findFirst()
                        .orElseThrow(() -> Problem.INVALID.because("a cluster needs a service. Add its card.")));
    }

    /** The same member, with another key. */
    public MemberCard with(PublicIdentity renewed) {
        Optional<NodeEntry> entry = node.map(old -> new NodeEntry(old.id(), old.host(), old.port(), renewed));
        return new MemberCard(role, renewed, entry, frontage);
    }

    public String describe() {
        String place = node.map(entry -> " at " + entry.host() + ":" + entry.port())
                .or(() -> frontage.map(front -> " at " + front.api().urls() + " and " + front.publicUrl() + ", TLS "
                        + front.api().certificate().fingerprint()))
                .orElse("");
        String title = role == Role.NODE ? "node " + node.orElseThrow().id() : role.toString();
        return Text.printable(title + " " + identity.name() + place + ", key "
                + identity.publicKey().fingerprint());
    }
}
