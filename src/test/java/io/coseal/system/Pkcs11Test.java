package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Prerequisites;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.pkcs11.Agent;
import io.coseal.signer.pkcs11.AgentSettings;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.PolicyFile;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients that we did not write, and the module's own tests, through the agent to a cluster. */
class Pkcs11Test {
    private static final String PIN = "a-long-enough-pin";

    private static Operator operator;
    private static Servers servers;
    private static Path settings;
    private static Path pinFile;
    private static String module;
    private static Agent agent;

    @BeforeAll
    static void start(@TempDir Path folder) {
        Prerequisites.require(
                Files.exists(built("libcoseal-pkcs11.so")), "the PKCS#11 module needs Linux and a C compiler.");
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 3").ok();
        servers = new Servers(operator.home());
        servers.up();
        settings = operator.newFile();
        pinFile = operator.file((PIN + "\n").getBytes(UTF_8));
        module = operator.run("pkcs11 export --out", settings, "--pin-file", pinFile)
                .ok()
                .strip();
        agent = new Agent(AgentSettings.read(settings));
        operator.run("key create raw --purpose raw --alg ML-DSA-44").ok();
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(agent).ifPresent(Agent::close);
        Optional.ofNullable(servers).ifPresent(Servers::close);
    }

    @Test
    void theModulePassesItsOwnTestsUnderTheSanitizers() {
        sanitized("cluster_test", settings).run(PIN, "raw").ok();

        Path socket = operator.home().path().resolve("mock");
        Path savedOnWindows = operator.file(("\ufeffsocket = " + socket + " \r\n").getBytes(StandardCharsets.UTF_16LE));
        assertThat(sanitized("replies_test", savedOnWindows).run(socket).ok()).isEmpty();
    }

    @Test
    void pythonMakesACaWithinItsPolicyAndItsSessionOutlivesOutages() throws IOException {
        try (Pkcs11Client client = new Pkcs11Client(settings, module, PIN)) {
            Path root;
            List<String> approved;
            try (Approver approver = new Approver(operator)) {
                assertThat(client.ask("generate python 2")).isEqualTo("mine");
                assertThat(client.ask("generate python 2"))
                        .as("a retry finds the approved act")
                        .isEqualTo("mine");

                Path draft = draft("python", "root", "CN=Python");
                root = certificate(draft, client.ask("sign python", draft));
                assertThat(certificate(draft, client.ask("sign python", draft))).hasSameTextualContentAs(root);
                approved = approver.approved();
            }
            assertThat(approved)
                    .containsExactly(
                            "Create key python",
                            "Replace the policy of key python",
                            "With key python, sign a CA certificate for CN=Python");
            restrict("python", "CN=Python");
            Path leaf = draft("python", "tls-server", "CN=www.example.com", root);
            Tool.openssl()
                    .run(
                            "verify -check_ss_sig -CAfile",
                            root,
                            certificate(leaf, client.ask("sign python", leaf, "parts")))
                    .ok();
            assertThat(client.ask("sign python", draft("python", "tls-server", "CN=www.example.org", root)))
                    .contains("FunctionRejected");
            assertThat(client.ask("describe python")).isEqualTo("True True True False");
            assertThat(client.ask("destroy python")).contains("0x1b");
            Path der = operator.file(Certificates.encode(Operator.read(root)).toArray());
            assertThat(client.ask("store certificate", der)).isEqualTo("stored");

            servers.stopNodes(List.of(1));
            assertThat(client.ask("sign python", leaf)).contains("DeviceError");
            agent.close();
            assertThat(client.ask("sign python", leaf)).contains("DeviceError");
            servers.up();
            agent = new Agent(AgentSettings.read(settings));

            Tool.openssl()
                    .run("verify -CAfile", root, certificate(leaf, client.ask("sign python", leaf)))
                    .ok();
            assertThat(client.ask("destroy certificate")).isEqualTo("1");
            assertThat(client.ask("destroy certificate")).isEqualTo("0");
        }
        assertThat(Pkcs11Client.tool(settings).run(module, "not-the-right-pin").err())
                .contains("PinIncorrect");
    }

    @Test
    void anImportedKeyDoesNotClaimThatItNeverExistedWhole() throws IOException {
        Path key = operator.newFile();
        Tool.openssl().run("genpkey -algorithm ML-DSA-87 -out", key).ok();
        operator.run("key import imported --purpose raw --in", key).ok();
        Path message = operator.file(new byte[20]);

        try (Pkcs11Client client = new Pkcs11Client(settings, module, PIN)) {
            Operator.await("the new key", () -> !client.ask("describe imported").contains("NoSuchKey"));
            assertThat(client.ask("describe imported")).isEqualTo("False False False False");
            Path signature = operator.file(HexFormat.of().parseHex(client.ask("sign imported", message)));
            Tool.openssl()
                    .run("pkeyutl -verify -rawin -inkey", key, "-in", message, "-sigfile", signature)
                    .ok();
        }
    }

    @Test
    void certutilMakesACaAndIssuesWithinItsPolicy(@TempDir Path database) throws IOException {
        Tool certutil = Tool.named("certutil", Tool.CACHE.resolve("nss/bin")).with("COSEAL_PKCS11", settings);
        certutil.run("-N --empty-password -d", database).ok();
        Files.writeString(
                database.resolve("pkcs11.txt"), "library=" + module + "\nname=Coseal\n", StandardOpenOption.APPEND);
        operator.run("key create nss --alg ML-DSA-44").ok();
        restrict("nss", "CN=NSS");
        Path root;
        try (Approver approver = new Approver(operator);
                Pkcs11Client client = new Pkcs11Client(settings, module, PIN)) {
            Path draft = draft("nss", "root", "CN=NSS");
            Operator.await("the new key", () -> !client.ask("describe nss").contains("NoSuchKey"));
            root = certificate(draft, client.ask("sign nss", draft));
        }
        certutil.run("-A -h Coseal -n nss -t ,, -a -d", database, "-f", pinFile, "-i", root)
                .ok();
        BiFunction<String, Path, Result> issue = (host, pin) -> {
            Path request = operator.newFile();
            Tool.openssl()
                    .run(
                            "req -new -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -outform DER -subj /CN=" + host
                                    + " -keyout",
                            operator.newFile(),
                            "-out",
                            request)
                    .ok();
            return certutil.run(
                    "-C -c Coseal:nss -v 1 --keyUsage digitalSignature --extKeyUsage serverAuth -8 " + host + " -d",
                    database,
                    "-f",
                    pin,
                    "-i",
                    request,
                    "-o",
                    database.resolve("leaf"));
        };

        issue.apply("www.example.com", pinFile).ok();

        Tool.openssl().run("verify -CAfile", root, database.resolve("leaf")).ok();
        assertThat(issue.apply("www.example.org", pinFile).status()).isNotZero();
        assertThat(operator.run("audit log --event refused").ok()).contains("permittedNames");
        assertThat(issue.apply("www.example.com", operator.file("not-the-right-pin".getBytes(UTF_8)))
                        .all())
                .contains("Incorrect password");
    }

    @Test
    void aSecondAgentOrAWrongFileIsRefused() throws IOException {
        assertThat(Files.getPosixFilePermissions(AgentSettings.read(settings).socket()))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(operator.run("pkcs11 agent --config", settings).refused()).contains("another agent");
        assertThat(operator.run("pkcs11 agent --config", pinFile).refused()).contains("\"socket\" is missing");
        assertThat(operator.run("pkcs11 export --socket /" + "x".repeat(200) + " --out", operator.newFile())
                        .refused())
                .contains("--socket");
    }

    @Test
    void onlyTheListedUsersAreServed() throws IOException {
        Assumptions.assumeTrue(System.getProperty("user.name").equals("root"), "only root can connect as other users");
        Path folder = Files.createTempDirectory("coseal-test-");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path file = folder.resolve("settings");
        operator.run("pkcs11 export --user daemon --out", file).ok();
        // Sends an empty call, and prints how long the answer is.
        String script =
                "import os, pwd, socket, sys; os.setuid(pwd.getpwnam(sys.argv[1]).pw_uid); s = socket.socket(socket.AF_UNIX);"
                        + " s.connect(sys.argv[2]); s.send(bytes(8)); print(len(s.recv(99)))";

        try (Agent shared = new Agent(AgentSettings.read(file))) {
            assertThat(Tool.named("python3")
                            .run("-c", script, "daemon", file + ".sock")
                            .ok())
                    .isEqualTo("16\n");
            assertThat(Tool.named("python3")
                            .run("-c", script, "nobody", file + ".sock")
                            .all())
                    .containsPattern("^0\n|Reset|BrokenPipe");
        } finally {
            org.springframework.util.FileSystemUtils.deleteRecursively(folder);
        }
    }

    private static void restrict(String key, String issuer) {
        Policy policy = Policy.standard(
                issuer, ChainConstraints.permitting(List.of("DNS:example.com")).permitted());
        operator.run("policy set " + key + " --in", operator.file(Json.bytes(PolicyFile.of(policy))))
                .ok();
    }

    private static Path draft(String key, String profile, String subject, Path... issuer) {
        KeyRecord record = operator.home().client().key(key);
        CertificateBuilder builder = new CertificateBuilder(
                key,
                record.spec().algorithm(),
                Stream.of(issuer).map(Operator::read).toList(),
                "http://pki.example.com");
        Applicant applicant = Applicant.of(
                Names.parse(subject),
                (issuer.length == 0
                        ? record.publicKey()
                        : Identity.generate("leaf").publicPart().publicKey()));
        Profile terms = Profiles.read(operator.home().profilesFile()).named(profile);
        return operator.file(
                Der.encode(builder.draft(applicant, terms, Instant.now()).tbs()));
    }

    private static Path certificate(Path draft, String signature) throws IOException {
        Bytes whole = Certificates.signed(
                Bytes.of(Files.readAllBytes(draft)), Bytes.of(HexFormat.of().parseHex(signature)));
        return operator.file(Pem.certificate(whole).getBytes(UTF_8));
    }

    private static Tool sanitized(String test, Path file) {
        return new Tool(List.of(built(test).toString())).with("COSEAL_PKCS11", file);
    }

    private static Path built(String name) {
        return Release.ROOT.resolve("pkcs11/target").resolve(name);
    }
}
