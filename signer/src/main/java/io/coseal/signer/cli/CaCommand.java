package io.coseal.signer.cli;

import static java.util.stream.Collectors.joining;

import io.coseal.signer.admin.CaSetup;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.FileKind;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.PolicyFile;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Names;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "ca", description = "Create and look at certificate authorities.")
final class CaCommand {
    /** What a CA certificate says, beyond its profile. */
    static final class Terms {
        @Option(names = "--profile", paramLabel = "NAME", description = "Default: root or intermediate.")
        private Optional<String> profile = Optional.empty();

        @Option(names = "--days", paramLabel = "N", description = "In place of the profile's.")
        private Optional<Integer> days = Optional.empty();

        @Option(names = "--path-length", paramLabel = "N", description = "How many CAs may follow below it.")
        private Optional<Integer> pathLength = Optional.empty();

        @Option(
                names = "--permit",
                paramLabel = "NAME",
                description =
                        "A name constraint, such as DNS:example.com or IP:10.0.0.0/8. It closes other kinds of name.")
        private List<String> permit = new ArrayList<>();

        @Option(names = "--exclude", paramLabel = "NAME", description = "Names to exclude, in the same form.")
        private List<String> exclude = new ArrayList<>();

        @Option(names = "--policy-oid", paramLabel = "OID", description = "A certificate policy.")
        private List<String> policies = new ArrayList<>();

        Profile profile(HomeFolder home, String usual) {
            Profile base = Profiles.read(home.profilesFile()).named(profile.orElse(usual));
            if (base.kind() != Profile.Kind.CA) {
                throw Problem.INVALID.because("profile " + base.name() + " is not of kind ca");
            }
            return base.lasting(days.orElse(base.days())).constrained(pathLength, permit, exclude, policies);
        }
    }

    /** A CA whose key is on this cluster. */
    static final class NewCa {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Option(
                names = "--subject",
                paramLabel = "DN",
                required = true,
                description = "Such as 'CN=Example Root,O=Example,C=US'.")
        private String subject;

        @Option(
                names = "--key",
                paramLabel = "NAME",
                description = "An existing key. Default: a new one, named as the CA is.")
        private Optional<String> key = Optional.empty();

        @Option(
                names = "--policy",
                paramLabel = "FILE",
                description = "The nodes' policy. Default: one made from the constraints and the profiles.")
        private Optional<Path> policy = Optional.empty();

        @Mixin
        private Terms terms;

        @Mixin
        private KeyOptions options;

        CaSetup.Plan plan(HomeFolder home, String usualProfile) {
            Roster roster = home.roster();
            Optional<Act.CreateKey> newKey = key.isPresent()
                    ? Optional.empty()
                    : Optional.of(options.spec(options.algorithm(), KeySpec.Purpose.CA, roster))
                            .map(spec ->
                                    new Act.CreateKey(spec, KeyOptions.usualNodes(spec, roster), Optional.empty()));
            return new CaSetup.Plan(
                    name,
                    Names.parse(subject),
                    terms.profile(home, usualProfile),
                    key.orElse(name),
                    newKey,
                    policy.map(PolicyFile::read));
        }
    }

    private record Listed(String name, String key, Optional<String> subject, Optional<Instant> notAfter) {}

    private final Console console;

    CaCommand(Console console) {
        this.console = console;
    }

    @Command(
            description = "Create a root CA, or an intermediate under one of this cluster.",
            footer =
                    "%nExample: coseal ca init web --subject 'CN=Web CA,O=Example' --parent root --permit DNS:example.com")
    void init(
            @Mixin NewCa ca,
            @Option(names = "--parent", paramLabel = "CA", description = "The CA that certifies it.")
                    Optional<String> parent,
            @Mixin WaitOption waiting) {
        CaSetup.Plan plan = ca.plan(console.home(), parent.isPresent() ? "intermediate" : "root");
        CaSetup setup = setup(waiting);
        Bytes certificate = parent.map(above -> setup.intermediate(plan, above)).orElseGet(() -> setup.root(plan));
        console.out().println("Created CA " + plan.name() + ": " + Text.printable(Names.format(plan.subject())));
        console.out()
                .println("Key " + plan.key() + ": "
                        + console.home().client().key(plan.key()).describe());
        console.out().println("Certificate's SHA-256: " + certificate.fingerprint());
    }

    @Command(
            description =
                    "Start an intermediate under an outside root, and print its request. 'ca install' finishes it.")
    void request(@Mixin NewCa ca, @Mixin OutputOption output, @Mixin WaitOption waiting) {
        output.requireWritable();
        output.write(
                console,
                Pem.of("CERTIFICATE REQUEST", setup(waiting).request(ca.plan(console.home(), "intermediate"))));
    }

    @Command(description = "Give a CA the certificate that an outside CA issued for it.")
    void install(
            @Parameters(paramLabel = "NAME") String name,
            @Option(
                            names = "--in",
                            paramLabel = "FILE",
                            required = true,
                            description = "Its certificate, and those above it. May be repeated.")
                    List<Path> files) {
        List<X509CertificateHolder> certificates = certificates(files);
        Instant start = Instant.now();
        CaApi.Authority installed = console.cas().install(name, certificates);
        console.progress(
                "CA " + name + " is ready, with a chain of " + installed.chain().size() + ".");
        List<Integer> unconfirmed = console.cas().unconfirmed(installed, start);
        if (!unconfirmed.isEmpty()) {
            console.progress(
                    "warning: nodes " + unconfirmed + " have not taken this chain. Run this again once they are up.");
        }
    }

    @Command(
            description = "Carry on an existing CA, whose key has been imported.",
            footer = "%nExample: coseal ca adopt root --in root.pem --crl last.crl")
    void adopt(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--key", paramLabel = "NAME", description = "Default: the CA's name.") Optional<String> key,
            @Option(
                            names = "--in",
                            paramLabel = "FILE",
                            required = true,
                            description = "Its certificate, and those above it. May be repeated.")
                    List<Path> files,
            @Option(
                            names = "--crl",
                            paramLabel = "FILE",
                            description = "Its last full CRL, so that what it revoked stays revoked.")
                    Optional<Path> crl,
            @Mixin WaitOption waiting) {
        setup(waiting)
                .adopt(
                        name,
                        key.orElse(name),
                        certificates(files),
                        crl.map(file -> Console.read(
                                file,
                                Statement.SignRequest.LARGEST_MESSAGE,
                                bytes -> FileKind.select(bytes, FileKind.CRL)
                                        .get(0)
                                        .der())));
        console.out().println("CA " + name + " is ready.");
        if (crl.isEmpty()) {
            console.progress(
                    "warning: its CRLs list no earlier revocation. If there are any, run this again with --crl.");
        }
    }

    @Command(description = "Certify an outside CA from its request, or cross-certify it from its certificate.")
    void certify(
            @Option(names = "--ca", paramLabel = "NAME", required = true, description = "The issuer.") String ca,
            @Option(
                            names = {"--in", "--csr"},
                            paramLabel = "FILE",
                            required = true)
                    Path in,
            @Mixin Terms terms,
            @Mixin OutputOption output,
            @Mixin WaitOption waiting) {
        output.requireWritable();
        Applicant applicant = Console.read(in, Pem.LARGEST_FILE, Applicant::ofOutsideCa);
        output.write(
                console,
                Pem.certificate(
                        setup(waiting).certifyOutside(ca, applicant, terms.profile(console.home(), "intermediate"))));
    }

    @Command(description = "Print a CA's certificate as PEM.")
    void cert(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--chain", description = "Follow it with those above it.") boolean chain,
            @Mixin OutputOption output) {
        List<X509CertificateHolder> certificates = console.cas().verified(name).certificates();
        output.write(
                console,
                certificates.stream()
                        .limit(chain ? certificates.size() : 1)
                        .map(Certificates::encode)
                        .map(Pem::certificate)
                        .collect(joining()));
    }

    @Command(description = "List the CAs.")
    void list(@Option(names = "--json", description = "For scripts.") boolean json) {
        List<Listed> all = console.cas().authorities().stream()
                .map(ca -> {
                    Optional<X509CertificateHolder> own =
                            ca.chain().isEmpty() ? Optional.empty() : Optional.of(ca.certificate());
                    return new Listed(
                            ca.name(),
                            ca.key(),
                            own.map(certificate -> Names.format(certificate.getSubject())),
                            own.map(certificate -> certificate.getNotAfter().toInstant()));
                })
                .toList();
        if (json) {
            console.out().print(Json.prettyWithNulls(all));
        } else {
            console.table(
                    List.of("NAME", "KEY", "EXPIRES", "SUBJECT"),
                    all.stream()
                            .map(ca -> List.of(
                                    ca.name,
                                    ca.key,
                                    ca.notAfter.map(Instant::toString).orElse("-"),
                                    ca.subject.orElse("(waits for its certificate)"))));
        }
    }

    private static List<X509CertificateHolder> certificates(List<Path> files) {
        return files.stream()
                .flatMap(file -> Console.read(file, Pem.LARGEST_FILE, Certificates::read).stream())
                .toList();
    }

    private CaSetup setup(WaitOption waiting) {
        return new CaSetup(
                waiting.proposer(console),
                Profiles.read(console.home().profilesFile()),
                console.home().settings().publicUrl());
    }
}
