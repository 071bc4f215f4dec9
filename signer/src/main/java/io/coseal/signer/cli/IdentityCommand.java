package io.coseal.signer.cli;

import io.coseal.node.store.NodeFolder;
import io.coseal.signer.cluster.Ceremony;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.ServerFolder;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.x509.Names;
import java.nio.file.Path;
import java.util.Optional;
import org.bouncycastle.util.IPAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "identity", description = "Make a member's identity on its own machine, and print its public card.")
record IdentityCommand(Console console) {

    @Command(
            description = "Set up a node's folder.",
            footer =
                    "%nExample: coseal identity node --dir /var/lib/coseal --id 1 --host n1.example.com --key-file /run/keys/coseal")
    void node(@Option(names = "--id", paramLabel = "N", required = true) int id, @Mixin ServerOptions server) {
        if (MemberCard.Role.ofId(id) != MemberCard.Role.NODE) {
            throw Problem.INVALID.because("a node's id is from 1 to " + (Helper.COMBINER.id() - 1));
        }
        create(id, server);
    }

    @Command(description = "Set up the folder of a provider of correlated randomness. Run it apart from every node.")
    void provider(@Mixin ServerOptions server) {
        create(Helper.PROVIDER.id(), server);
    }

    @Command(description = "Set up the folder of a combiner. It can compute its keys, so guard its host like an HSM.")
    void combiner(@Mixin ServerOptions server) {
        create(Helper.COMBINER.id(), server);
    }

    @Command(description = "Set up the service's folder.")
    void service(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true) Path folder,
            @Mixin ServiceOptions options,
            @Mixin KeyringLockOptions locking,
            @Mixin OutputOption output) {
        output.requireWritable();
        String url = options.publicUrl.orElse("http://" + options.host + ":" + options.publicPort);
        ServiceFolder.Settings settings = new ServiceFolder.Settings(
                options.listen.orElse(options.host),
                options.apiPort,
                options.publicPort,
                url.replaceFirst("/+$", ""),
                options.database,
                "profiles.json",
                locking.keyFile(),
                options.metricsPort);
        MemberCard card = Ceremony.createService(
                new ServiceFolder(folder), settings, requireHost(options.host), locking.secret(), console.now());
        Profiles.writeDefaults(folder.resolve(settings.profiles()));
        print(card, output);
    }

    @Command(description = "Make your own identity as an administrator, in COSEAL_HOME.")
    void admin(@Parameters(paramLabel = "NAME") String name, @Mixin OutputOption output) {
        output.requireWritable();
        print(Ceremony.createPerson(console.home().identityFile(), MemberCard.Role.ADMINISTRATOR, name), output);
    }

    @Command(description = "Make an identity in COSEAL_HOME that can ask for signatures, but approve nothing.")
    void requester(@Parameters(paramLabel = "NAME") String name, @Mixin OutputOption output) {
        output.requireWritable();
        print(Ceremony.createPerson(console.home().identityFile(), MemberCard.Role.REQUESTER, name), output);
    }

    @Command(description = "Make your own identity as a custodian of key shares, in COSEAL_HOME, under a passphrase.")
    void custodian(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--new-passphrase-file", paramLabel = "FILE", description = "Default: ask on the terminal.")
                    Optional<Path> passphraseFile,
            @Mixin OutputOption output) {
        output.requireWritable();
        Text.requireName("a custodian", name);
        Passphrase secret = KeyringLockOptions.newPassphrase(
                passphraseFile, "a custodian needs a passphrase. Give --new-passphrase-file.");
        print(Ceremony.createCustodian(console.home(), name, secret), output);
    }

    @Command(
            description =
                    "Make a member's next identity. It takes over once 'roster change --add' has put its card in the roster.")
    void renew(
            @Option(names = "--dir", paramLabel = "FOLDER", description = "A server's. Default: your own identity.")
                    Optional<Path> path,
            @Mixin UnlockOption unlocking,
            @Mixin OutputOption output) {
        output.requireWritable();
        Optional<ServerFolder> folder = path.map(UnlockOption::folderAt);
        Membership members = folder.map(ServerFolder::roster)
                .orElseGet(() -> console.home().roster())
                .current();
        PublicIdentity next = folder.map(server -> {
                    try (Passphrase secret = unlocking.secretOf(server);
                            Keyring old = Keyring.open(server.keyringFile(), secret.chars());
                            Keyring renewed = old.renewed(members)) {
                        renewed.write(server.keyringFile(), secret.chars());
                        return renewed.newest();
                    }
                })
                .orElseGet(() -> console.home().renewIdentity())
                .publicPart();
        MemberCard card = MemberCard.allIn(members).stream()
                .filter(each -> each.identity().name().equals(next.name()))
                .findFirst()
                .orElseThrow(() -> Problem.NOT_FOUND.because(next.name() + " is not in the roster"));
        print(card.with(next), output);
    }

    @Command(
            description = "Lock a server's folder under another passphrase or key file. Restart the server afterwards.")
    void relock(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true) Path path,
            @Mixin UnlockOption unlocking,
            @Mixin KeyringLockOptions locking) {
        ServerFolder folder = UnlockOption.folderAt(path);
        try (Keyring keyring = unlocking.keyringOf(folder);
                Passphrase secret = locking.secret()) {
            keyring.write(folder.keyringFile(), secret.chars());
        }
        folder.setKeyFile(locking.keyFile());
        console.progress(
                "Locked anew. An old copy of the keyring, with the old secret, still opens this node's shares. If both may be stolen, replace the node.");
    }

    private void create(int id, ServerOptions server) {
        server.output.requireWritable();
        NodeFolder.Settings settings =
                new NodeFolder.Settings(id, server.listen.orElse(server.host), server.locking.keyFile());
        NodeFolder folder = new NodeFolder(server.folder);
        String host = requireHost(server.host);
        print(Ceremony.createNode(folder, settings, host, server.port, server.locking.secret()), server.output);
    }

    private void print(MemberCard card, OutputOption output) {
        console.progress("Made " + card.describe());
        output.write(console, Json.pretty(card));
    }

    private static String requireHost(String host) {
        if (!Names.isHostName(host) && !IPAddress.isValidIPv4(host)) {
            throw Problem.INVALID.because("'" + Text.brief(host) + "' is not a host name or an IPv4 address");
        }
        return host;
    }

    /** For a server that nodes connect to. */
    static final class ServerOptions {
        @Option(names = "--dir", paramLabel = "FOLDER", required = true)
        private Path folder;

        @Option(names = "--host", paramLabel = "HOST", required = true, description = "By which the others reach it.")
        private String host;

        @Option(names = "--port", paramLabel = "PORT", description = "Default: ${DEFAULT-VALUE}.")
        private int port = 7000;

        @Option(names = "--listen", paramLabel = "HOST", description = "The address to bind. Default: --host.")
        private Optional<String> listen = Optional.empty();

        @Mixin
        private KeyringLockOptions locking;

        @Mixin
        private OutputOption output;
    }

    static final class ServiceOptions {
        @Option(names = "--host", paramLabel = "HOST", required = true, description = "By which clients reach it.")
        private String host;

        @Option(names = "--listen", paramLabel = "HOST", description = "The address to bind. Default: --host.")
        private Optional<String> listen = Optional.empty();

        @Option(names = "--api-port", paramLabel = "PORT", description = "Default: ${DEFAULT-VALUE}.")
        private int apiPort = 8443;

        @Option(
                names = "--public-port",
                paramLabel = "PORT",
                description = "For CRLs and OCSP. Default: ${DEFAULT-VALUE}.")
        private int publicPort = 8080;

        @Option(
                names = "--metrics-port",
                paramLabel = "PORT",
                description = "For /metrics. Default: on the public port.")
        private Optional<Integer> metricsPort = Optional.empty();

        @Option(
                names = "--public-url",
                paramLabel = "URL",
                description = "What certificates name, if a proxy stands in front.")
        private Optional<String> publicUrl = Optional.empty();

        @Option(names = "--database", paramLabel = "URL", description = "A PostgreSQL JDBC URL. Default: SQLite.")
        private Optional<String> database = Optional.empty();
    }
}
