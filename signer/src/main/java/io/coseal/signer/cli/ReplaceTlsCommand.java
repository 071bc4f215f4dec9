package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.admin.RosterChange;
import io.coseal.signer.cluster.MemberCard;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.cluster.TlsIdentity;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.ServiceAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replace-tls",
        description =
                "Give the service another TLS key, with no outage. Clients learn of it from the roster, so it needs the administrators.",
        footer = "%nExample: coseal service replace-tls --cert chain.pem --key key.pem")
final class ReplaceTlsCommand implements Runnable {
    static final class Own {
        @Option(
                names = "--cert",
                paramLabel = "FILE",
                required = true,
                description = "Your own certificate, then its issuers'. Default: a self-signed one.")
        private Path certificate;

        @Option(names = "--key", paramLabel = "FILE", required = true, description = "Its RSA or EC key, as PEM.")
        private Path key;
    }

    private final Console console;

    @Option(names = "--dir", paramLabel = "FOLDER", description = "The service's folder. Default: the local cluster's.")
    private Optional<Path> path = Optional.empty();

    @ArgGroup(exclusive = false)
    private @Nullable Own own;

    @Option(
            names = "--card",
            paramLabel = "FILE",
            description = "Propose nothing, and write a card for 'coseal roster change --add'.")
    private Optional<Path> cardFile = Optional.empty();

    @Mixin
    private WaitOption waiting;

    ReplaceTlsCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        ServiceFolder folder =
                path.map(ServiceFolder::new).orElse(console.home().service());
        Membership members = folder.roster().current();
        if (cardFile.isEmpty() && console.home().settings().service().urls().size() > 1) {
            throw Problem.INVALID.because("each replica needs the new key before the change. Use --card.");
        }
        try (TlsIdentity next = next(folder, members.frontage().api())) {
            DurableFiles.write(folder.nextTlsFile(), next);
            ServiceAddress api = new ServiceAddress(members.frontage().api().urls(), next.certificate());
            MemberCard card = MemberCard.ofService(
                    members.services().get(0),
                    new Membership.ServiceEndpoints(api, members.frontage().publicUrl()));
            if (cardFile.isPresent()) {
                OutputOption.write(cardFile.get(), Json.pretty(card).getBytes(UTF_8));
                console.progress("Copy " + folder.nextTlsFile()
                        + " into each other replica's folder. Then run 'coseal roster change --add " + cardFile.get()
                        + "'.");
                return;
            }
            RosterChange.propose(waiting.proposer(console), List.of(card), List.of(), Optional.empty());
            console.print("The service shows the certificate with SHA-256 "
                    + next.certificate().fingerprint());
            console.progress(
                    "Make a new backup of the service: the old ones hold a key that clients no longer accept.");
        }
    }

    /** One that waits already stays, since it may be in a proposal. */
    private TlsIdentity next(ServiceFolder folder, ServiceAddress api) {
        if (own == null) {
            List<String> hosts =
                    api.urls().stream().map(url -> URI.create(url).getHost()).toList();
            return folder.nextTls().orElseGet(() -> TlsIdentity.generate(hosts, console.now()));
        }
        List<X509CertificateHolder> chain = Console.read(own.certificate, Pem.LARGEST_FILE, Certificates::read);
        TlsIdentity given = Console.readSecret(own.key, Pem.LARGEST_FILE, key -> TlsIdentity.of(key, chain));
        if (folder.nextTls()
                .filter(waits -> !waits.certificate().equals(given.certificate()))
                .isPresent()) {
            throw Problem.CONFLICT.because("another key waits in " + folder.nextTlsFile()
                    + ". Reject its proposal, and delete that file first.");
        }
        return given;
    }
}
