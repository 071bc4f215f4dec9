package io.coseal.signer.cli;

import io.coseal.signer.admin.CaRenewal;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Lifetime;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.Profiles;
import io.coseal.signer.x509.Validity;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "renew",
        description =
                "Extend a CA, with its name and constraints. Under an outside root, this prints a request, and 'ca install' finishes it.",
        footer = "%nExample: coseal ca renew web --new-key --days 1825")
final class CaRenewCommand implements Runnable {
    private final Console console;

    @Parameters(paramLabel = "NAME")
    private String name;

    @Option(
            names = "--new-key",
            description = "Roll over. The old key goes on with CRLs and OCSP, and a root gets link certificates.")
    private boolean newKey;

    @Option(
            names = "--key",
            paramLabel = "NAME",
            description = "The same, with this key, which is made if it is missing. Default: NAME-2, and so on.")
    private Optional<String> key = Optional.empty();

    @Option(names = "--days", paramLabel = "N", description = "Default: as many as its certificate has.")
    private Optional<Integer> days = Optional.empty();

    @Mixin
    private OutputOption output;

    @Mixin
    private WaitOption waiting;

    CaRenewCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        output.requireWritable();
        HomeFolder home = console.home();
        CaRenewal renewal = new CaRenewal(
                waiting.proposer(console),
                Profiles.read(home.profilesFile()),
                home.settings().publicUrl());
        Optional<Lifetime> lifetime = days.map(Lifetime::ofDays);
        CaRenewal.Outcome outcome =
                newKey || key.isPresent() ? renewal.rollOver(name, key, lifetime) : renewal.renew(name, lifetime);
        if (outcome.request()) {
            console.progress(
                    "Have the CA's issuer certify this request, and then run 'coseal ca install " + name + "'.");
            output.write(console, Pem.of("CERTIFICATE REQUEST", outcome.der()));
            return;
        }
        X509CertificateHolder certificate =
                Certificates.read(outcome.der().toArray()).get(0);
        output.write(console, output.isToFile() ? Pem.certificate(outcome.der()) : "");
        console.print(
                "CA %s is valid until %s, with key %s.",
                name, Validity.of(certificate).end(), outcome.key());
        console.print("Certificate's SHA-256: " + outcome.der().fingerprint());
        if (Certificates.isSelfSigned(certificate)) {
            console.progress(
                    "Give 'coseal ca cert " + name + "' to relying parties before the root that they have expires.");
        }
    }
}
