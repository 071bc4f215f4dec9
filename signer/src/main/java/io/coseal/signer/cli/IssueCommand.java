package io.coseal.signer.cli;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.admin.OrderSigner;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "issue",
        description = "Issue a certificate for a request, and print it as PEM.",
        footer = "%nExample: coseal issue --ca web --csr www.csr --out www.pem")
final class IssueCommand implements Runnable {
    private final Console console;

    @Option(names = "--ca", paramLabel = "NAME", required = true)
    private String ca;

    @Option(
            names = "--csr",
            paramLabel = "FILE",
            required = true,
            description = "PEM, DER or base64; - for standard input.")
    private Path request;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            description = "From profiles.json. Default: tls-server if the request names a host, else tls-client.")
    private Optional<String> profile = Optional.empty();

    @Option(names = "--days", paramLabel = "N", description = "In place of the profile's.")
    private Optional<Integer> days = Optional.empty();

    @Option(
            names = "--idempotency-key",
            paramLabel = "KEY",
            description = "A retry with the same key gives the same certificate.")
    private String idempotencyKey = UUID.randomUUID().toString();

    @Mixin
    private OutputOption output;

    IssueCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        output.requireWritable();
        Bytes csr = Console.read(request, Pem.LARGEST_FILE, CertificateRequests::extract);
        HomeFolder home = console.home();
        SignerClient client = console.clientFor(ca);
        CaApi.IssueOrder order =
                new OrderSigner(client, profiles(home), home.settings().publicUrl()).sign(ca, csr, profile, days);
        CaApi.Detail issued = new CaClient(client).issue(ca, order, idempotencyKey);
        CaApi.Summary summary = issued.summary();
        console.progress(Text.printable(
                "Issued %s as %s, valid until %s.".formatted(summary.serial(), summary.profile(), summary.notAfter())));
        if (summary.status() != CaApi.Status.VALID) {
            console.progress("warning: an earlier request with this idempotency key got this certificate, and it is "
                    + summary.status() + " now. For another, use a new key.");
        }
        output.write(console, Pem.certificate(issued.certificate().orElseThrow()));
    }

    /** Only a CA with --proof caller needs them in the order. */
    private Optional<Profiles> profiles(HomeFolder home) {
        try {
            return Optional.of(Profiles.read(home.profilesFile()));
        } catch (CosealException e) {
            console.progress("warning: " + Text.printable(e.getMessage()) + " Going on with the service's profiles.");
            return Optional.empty();
        }
    }
}
