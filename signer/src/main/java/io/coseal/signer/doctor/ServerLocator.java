package io.coseal.signer.doctor;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.roster.ServerFolder;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.NodeEntry;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;

/** Where each server runs, as seen from a home. One whose folder is not in the home is taken to be under systemd. */
final class ServerLocator {
    private final HomeFolder home;
    private final List<String> serviceUrls;
    private final Server.Supervisor localSupervisor;

    ServerLocator(HomeFolder home, Roster roster) {
        this.home = home;
        serviceUrls = home.settings().service().urls();
        localSupervisor =
                LocalSetup.isForCompose(roster) ? Server.Supervisor.COMPOSE : Server.Supervisor.CLUSTER_COMMAND;
    }

    Server node(NodeEntry node) {
        return locate(home.node(node.id()), "node " + node.id(), "node", node.host());
    }

    Server helper(Helper helper, NodeEntry entry) {
        return locate(home.helper(helper), helper.toString(), helper.toString(), entry.host());
    }

    /** The first replica, which is the only one that a home can hold. */
    Server service() {
        return replica(serviceUrls.get(0));
    }

    Server replica(String url) {
        String name = serviceUrls.size() == 1 ? "service" : "service at " + url;
        String host = URI.create(url).getHost();
        return url.equals(serviceUrls.get(0))
                ? locate(home.service(), name, "service", host)
                : Server.remote(name, "service", host);
    }

    private Server locate(ServerFolder folder, String name, String role, String host) {
        return Files.isDirectory(folder.path())
                ? new Server(name, role, host, folder.path(), localSupervisor)
                : Server.remote(name, role, host);
    }
}
