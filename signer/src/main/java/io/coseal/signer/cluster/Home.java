package io.coseal.signer.cluster;

import io.coseal.client.ServiceAddress;
import io.coseal.client.SignerClient;
import io.coseal.mpc.node.NodeFolder;
import io.coseal.signer.service.ServiceFolder;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Documents;
import io.coseal.wire.Identity;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The folder with an operator's credentials and, for a local cluster, the nodes' and the service's folders. */
public record Home(Path path) {
    /** Longer than the service takes to give up, so that its own account of a failure comes first. */
    private static final Duration DEADLINE = Duration.ofMinutes(2);

    /** @param publicUrl the service's, for the URLs in CA certificates */
    public record ClientSettings(int version, ServiceAddress service, String publicUrl) {}

    public Home {
        path = path.toAbsolutePath().normalize();
    }

    public void create(Roster roster, Identity identity, ClientSettings settings) {
        identity.write(identityFile());
        Documents.write(settingsFile(), settings);
        Profiles.writeDefaults(profilesFile());
        // Last, since it marks the home as complete.
        Documents.write(rosterFile(), roster);
    }

    public boolean exists() {
        return Files.exists(rosterFile());
    }

    public Roster roster() {
        if (!exists()) {
            throw Problem.NOT_FOUND.because(
                    "there is no cluster in " + path + ". Run 'coseal cluster init', or set COSEAL_HOME.");
        }
        return Documents.read(rosterFile(), Roster.class);
    }

    public Identity identity() {
        return Identity.read(identityFile());
    }

    public ClientSettings settings() {
        return Documents.read(settingsFile(), ClientSettings.class);
    }

    public SignerClient client() {
        return client(DEADLINE);
    }

    public SignerClient client(Duration deadline) {
        Roster roster = roster();
        return new SignerClient(settings().service(), roster, identity(), deadline);
    }

    public Path settingsFile() {
        return path.resolve("client.json");
    }

    public Path profilesFile() {
        return path.resolve("profiles.json");
    }

    /** The identity that a local cluster keeps ready for a plugin. */
    public Path requesterFile() {
        return path.resolve("requesters").resolve("plugin.json");
    }

    public NodeFolder node(int id) {
        return new NodeFolder(path.resolve("nodes").resolve(String.valueOf(id)));
    }

    public ServiceFolder service() {
        return new ServiceFolder(path.resolve("service"));
    }

    /** A home of its own for each further administrator, to be handed to them. */
    public Home administrator(String name) {
        return new Home(path.resolve("administrators").resolve(name));
    }

    private Path rosterFile() {
        return path.resolve("roster.json");
    }

    private Path identityFile() {
        return path.resolve("identity.json");
    }
}
