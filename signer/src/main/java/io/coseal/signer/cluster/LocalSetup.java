package io.coseal.signer.cluster;

import io.coseal.client.ServiceAddress;
import io.coseal.signer.service.ServiceFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.Identity;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Writes the folders of a cluster on this machine's loopback ports.
 *
 * @param approvals how many of the administrators an act needs
 * @param database a PostgreSQL JDBC URL, in place of H2
 */
public record LocalSetup(int nodes, int administrators, int approvals, Optional<String> database) {
    private static final String HOST = "127.0.0.1";
    private static final int MOST_ADMINISTRATORS = 32;

    public LocalSetup {
        if (nodes < 3 || nodes > Roster.MOST_NODES) {
            throw Problem.INVALID.because("a cluster has 3 to " + Roster.MOST_NODES + " nodes, not " + nodes);
        }
        if (approvals < 1 || approvals > administrators || administrators > MOST_ADMINISTRATORS) {
            throw Problem.INVALID.because("there are 1 to " + MOST_ADMINISTRATORS
                    + " administrators, and an act needs from 1 to all of them");
        }
    }

    public static LocalSetup of(int nodes) {
        return new LocalSetup(nodes, 1, 1, Optional.empty());
    }

    public void create(Home home) {
        if (home.exists() || Files.exists(home.node(1).path().resolve("shares"))) {
            throw Problem.CONFLICT.because(
                    home.path() + " holds a cluster already. Set COSEAL_HOME to another folder.");
        }
        List<Integer> ports = freePorts(nodes + 2);
        List<Identity> members = identities("node", nodes);
        List<Identity> admins = identities("admin", administrators);
        Identity service = Identity.generate("service");
        Identity requester = Identity.generate("plugin");
        requester.write(home.requesterFile());
        Roster roster = new Roster(
                Documents.VERSION,
                Bytes.random(16),
                IntStream.range(0, nodes)
                        .mapToObj(i -> new Roster.NodeEntry(
                                i + 1, HOST, ports.get(i), members.get(i).publicPart()))
                        .toList(),
                List.of(service.publicPart()),
                List.of(requester.publicPart()),
                admins.stream().map(Identity::publicPart).toList(),
                approvals);
        roster.nodeIds().forEach(id -> home.node(id).create(id, members.get(id - 1), roster));
        int apiPort = ports.get(nodes);
        int publicPort = ports.get(nodes + 1);
        String publicUrl = "http://" + HOST + ":" + publicPort;
        Bytes certificate = home.service()
                .create(
                        new ServiceFolder.Settings(
                                Documents.VERSION, HOST, apiPort, publicPort, publicUrl, database, "../profiles.json"),
                        service,
                        roster);
        Home.ClientSettings settings = new Home.ClientSettings(
                Documents.VERSION,
                new ServiceAddress(List.of("https://" + HOST + ":" + apiPort), certificate),
                publicUrl);
        admins.stream()
                .skip(1)
                .forEach(admin -> home.administrator(admin.name()).create(roster, admin, settings));
        home.create(roster, admins.get(0), settings);
    }

    /** Below the range that systems give to outgoing connections, so that one never takes a stopped node's port. */
    public static List<Integer> freePorts(int count) {
        List<Integer> ports = new SecureRandom()
                .ints(1000, 15_000, 32_000)
                .distinct()
                .filter(LocalSetup::isFree)
                .limit(count)
                .boxed()
                .toList();
        if (ports.size() < count) {
            throw Problem.UNAVAILABLE.because("found no free ports on " + HOST);
        }
        return ports;
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    private static List<Identity> identities(String role, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> Identity.generate(role + "-" + i))
                .toList();
    }
}
