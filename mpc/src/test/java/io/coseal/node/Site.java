package io.coseal.node;

import io.coseal.node.net.Peer;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.ServiceAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The folders and keyrings of a cluster on free loopback ports. A test starts whichever servers it needs. */
final class Site {
    static final Identity SERVICE = Identity.generate("service");
    static final Identity ADMINISTRATOR = Identity.generate("admin");

    private static final Map<Integer, Keyring> KEYRINGS = Stream.of(
                    1, 2, 3, 4, Helper.PROVIDER.id(), Helper.COMBINER.id())
            .collect(Collectors.toMap(id -> id, id -> Keyring.generate("server-" + id)));

    private final Path path;
    private final Map<Integer, NodeEntry> entries = new HashMap<>();
    private final Roster.History founded;

    /** Founded with nodes 1 to 3. */
    Site(Path path) {
        this.path = path;
        KEYRINGS.forEach((id, keyring) -> entries.put(
                id, new NodeEntry(id, Peer.HOST, unusedPort(), keyring.newest().publicPart())));
        founded = Roster.History.draft(members(0, SERVICE, 1, 2, 3));
    }

    static Identity identity(int id) {
        return KEYRINGS.get(id).newest();
    }

    NodeFolder folder(int id) {
        NodeFolder folder = new NodeFolder(path.resolve("server-" + id));
        DurableFiles.write(folder.settingsFile(), new NodeFolder.Settings(id, Peer.HOST, Optional.empty()));
        return folder;
    }

    LocalIdentity localIdentity(int id) {
        return new LocalIdentity(Roster.of(founded), () -> KEYRINGS.get(id));
    }

    int port(int id) {
        return entries.get(id).port();
    }

    Peer connect(Identity caller, int server) throws IOException {
        return new Peer(caller, entries.get(server).identity(), port(server));
    }

    boolean admits(int server, Identity caller) {
        return Peer.isAdmitted(caller, entries.get(server).identity(), port(server));
    }

    /** A server follows a new roster a moment after it has taken it. */
    void awaitAdmission(int server, Identity caller) {
        while (!admits(server, caller)) {
            Pause.of(Duration.ofMillis(50));
        }
    }

    Roster.History changed(Identity approver, Identity service, Integer... nodes) {
        return approved(approver, members(1, service, nodes));
    }

    /** The same members, but for the provider. */
    Roster.History withoutProvider() {
        Membership same = members(1, SERVICE, 1, 2, 3);
        return approved(
                ADMINISTRATOR,
                new Membership(
                        same.cluster(),
                        1,
                        same.nodes(),
                        Optional.empty(),
                        same.combiner(),
                        same.services(),
                        List.of(),
                        same.administrators(),
                        List.of(),
                        1,
                        same.frontage()));
    }

    private Roster.History approved(Identity approver, Membership next) {
        return founded.then(approver.sign(Proposal.of(
                Roster.of(founded).cluster(), Optional.empty(), 0, new Act.SetRoster(next), Instant.now())));
    }

    private int unusedPort() {
        return IntStream.generate(Peer::freePort)
                .filter(port -> entries.values().stream().noneMatch(entry -> entry.port() == port))
                .findFirst()
                .orElseThrow();
    }

    private Membership members(int generation, Identity service, Integer... nodes) {
        return new Membership(
                Bytes.of(new byte[16]),
                generation,
                Stream.of(nodes).map(entries::get).toList(),
                Optional.of(entries.get(Helper.PROVIDER.id())),
                Optional.of(entries.get(Helper.COMBINER.id())),
                List.of(service.publicPart()),
                List.of(),
                List.of(ADMINISTRATOR.publicPart()),
                List.of(),
                1,
                new Membership.ServiceEndpoints(
                        new ServiceAddress(List.of("https://localhost"), Bytes.EMPTY), "http://localhost"));
    }
}
