package io.coseal.mpc.testing;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.ServiceAddress;
import io.coseal.wire.statement.Signed;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The members of a cluster that is on no network, with one administrator. */
public record Founding(
        Roster.History history,
        List<Keyring> nodes,
        Identity administrator,
        List<Keyring> custodians,
        Identity service,
        Identity requester) {
    public static Founding of(int count) {
        List<Keyring> nodes = IntStream.rangeClosed(1, count)
                .mapToObj(id -> Keyring.generate("node-" + id))
                .toList();
        Identity administrator = Identity.generate("admin");
        List<Keyring> custodians =
                Stream.of("ann", "bob", "cy", "dee").map(Keyring::generate).toList();
        Identity service = Identity.generate("service");
        Identity requester = Identity.generate("requester");
        Membership members = new Membership(
                Bytes.random(16),
                0,
                IntStream.rangeClosed(1, count)
                        .mapToObj(id -> new NodeEntry(
                                id, "localhost", id, nodes.get(id - 1).newest().publicPart()))
                        .toList(),
                Optional.empty(),
                Optional.empty(),
                List.of(service.publicPart()),
                List.of(requester.publicPart()),
                List.of(administrator.publicPart()),
                custodians.stream()
                        .map(keyring -> keyring.newest().publicPart())
                        .toList(),
                1,
                new Membership.ServiceEndpoints(
                        new ServiceAddress(List.of("https://localhost"), Bytes.EMPTY), "http://localhost"));
        Signed founding = Stream.concat(nodes.stream().map(Keyring::newest), Stream.of(service, administrator))
                .map(member -> member.sign(members))
                .reduce(Signed::merge)
                .orElseThrow();
        return new Founding(
                new Roster.History(founding, List.of()), nodes, administrator, custodians, service, requester);
    }

    public Roster roster() {
        return Roster.of(history);
    }

    public LocalIdentity localIdentity(int node) {
        return new LocalIdentity(roster(), () -> nodes.get(node - 1));
    }

    public Signed approve(Act onCluster) {
        return administrator.sign(Proposal.of(roster().cluster(), Optional.empty(), 0, onCluster, Instant.now()));
    }

    /** An approved change to that generation, with the same members. */
    public Signed renewal(int generation) {
        String members = Json.write(roster().current()).replace("\"generation\":0", "\"generation\":" + generation);
        return approve(new Act.SetRoster(Json.read(members, Membership.class)));
    }

    public Signed approve(String key, long epoch, Act act) {
        return administrator.sign(Proposal.of(roster().cluster(), Optional.of(key), epoch, act, Instant.now()));
    }
}
