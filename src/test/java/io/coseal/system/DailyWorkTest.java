package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.InheritedCrl;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LocalServers.class)
class DailyWorkTest {
    private static Operator operator;
    private static RelyingParty party;
    private static Path root;

    @BeforeAll
    static void createCa(Operator given) {
        operator = given;
        party = new RelyingParty(operator);
        root = operator.createCa("daily", "--alg", "ML-DSA-44", "--proof", "caller");
    }

    @Test
    void theCallerChoosesNamesAndLifetimeAndRenewsWithThem() {
        Path request = operator.request("/CN=ignored.example.com");
        Path first = operator.save(
                "issue --ca daily --subject CN=Web,O=Example --san DNS:a.example.com --san 10.0.0.1 --valid-for 5m --profile tls-server-client --csr",
                request);
        Path sameKey = operator.save("issue --ca daily --renew", first);
        Path newKey = operator.save(
                "issue --ca daily --chain --key-type Ed25519 --renew", first, "--key-out", operator.newFile());

        for (Path leaf : List.of(first, sameKey, newKey)) {
            assertThat(Tool.openssl()
                            .run("x509 -noout -subject -ext subjectAltName,extendedKeyUsage -in", leaf)
                            .ok())
                    .contains("O=Example, CN=Web", "DNS:a.example.com, IP Address:10.0.0.1", "Client Authentication")
                    .doesNotContain("ignored");
            assertThat(Validity.of(Operator.read(leaf)).length())
                    .isEqualTo(Duration.ofMinutes(6).minusSeconds(1));
        }
        assertThat(Operator.read(sameKey).getSubjectPublicKeyInfo())
                .isEqualTo(Operator.read(first).getSubjectPublicKeyInfo());
        assertThat(Certificates.read(DurableFiles.readBytes(newKey, Pem.LARGEST_FILE)))
                .hasSize(2)
                .endsWith(Operator.read(root));
        assertThat(operator.run("issue --ca daily --json --csr", request).ok())
                .contains("\"serial\"", "BEGIN CERTIFICATE");

        operator.run("revoke --ca daily --reason keyCompromise --cert", first).ok();
        assertThat(operator.run("issue --ca daily --renew", first).refused()).contains("is revoked");
        assertThat(operator.run("issue --ca daily --renew", sameKey).refused()).contains("revoked as compromised");
        assertThat(operator.run("issue --ca daily --csr", request).refused()).contains("revoked as compromised");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ML-DSA-65", "P-384", "RSA-2048", "Ed25519"})
    void aKeyMadeHereOpensInOpenSslAsPemAndAsPkcs12(String type) {
        Path pem = operator.newFile();
        Path store = operator.newFile();
        Path passphrase = operator.file("secret words\n".getBytes(UTF_8));

        Path leaf = operator.save(
                "issue --ca daily --san k.example.com --key-type " + type + " --key-out",
                pem,
                "--p12",
                store,
                "--passphrase-file",
                passphrase);

        String key = Tool.openssl().run("x509 -noout -pubkey -in", leaf).ok();
        Path opened = operator.file(Tool.openssl()
                .run("pkcs12 -noenc -passin file:" + passphrase + " -in", store)
                .ok()
                .getBytes(UTF_8));
        assertThat(Tool.openssl()
                        .run("pkey -pubout -passin file:" + passphrase + " -in", pem)
                        .ok())
                .isEqualTo(key);
        assertThat(Tool.openssl().run("pkey -pubout -in", opened).ok()).isEqualTo(key);
        assertThat(operator.run("issue --ca daily --san k.example.com --key-out", pem)
                        .refused())
                .contains("must not be lost");
    }

    @Test
    void pkilintFindsNoErrorInAnyProfile() {
        Map<String, String> names = Map.of(
                "tls-server",
                "--san a.example.com",
                "tls-client",
                "--subject CN=ann",
                "tls-server-client",
                "--san a.example.com",
                "code-signing",
                "--subject CN=Builds",
                "smime",
                "--subject E=ann@example.com,CN=Ann",
                "device",
                "--subject SERIALNUMBER=17,CN=Sensor",
                "spiffe",
                "--san spiffe://example.com/web",
                "smart-card-logon",
                "--subject CN=Ann --san UPN:ann@corp.example.com");
        assertThat(Profiles.builtIn().profiles())
                .filteredOn(profile -> profile.crlUrl().isPresent() && profile.kind() != Profile.Kind.CA)
                .map(Profile::name)
                .hasSameElementsAs(names.keySet());

        Map<String, Path> issued = new HashMap<>();
        names.forEach((profile, name) -> issued.put(
                profile,
                operator.save(
                        "issue --ca daily --key-type P-256 --profile " + profile + " " + name + " --key-out",
                        operator.newFile())));

        // pkilint knows only a few URL schemes, so it calls every SPIFFE ID malformed.
        assertThat(Tool.pkilint("lint_pkix_cert")
                        .run("lint -s ERROR", issued.remove("spiffe"))
                        .out()
                        .lines()
                        .filter(line -> line.contains("(ERROR)") || line.contains("(FATAL)")))
                .allMatch(line -> line.contains("pkix.invalid_uri_syntax") && line.contains("spiffe://"));
        RelyingParty.lint(issued.values().toArray(Path[]::new));

        assertThat(operator.run("cert list --ca daily --name ann@corp").ok()).contains("smart-card-logon");
        assertThat(List.of("smime", "spiffe", "smart-card-logon"))
                .allSatisfy(profile -> assertThat(operator.run(
                                        "issue --ca daily --subject CN=Ann --profile " + profile + " --key-out",
                                        operator.newFile())
                                .refused())
                        .contains("Add --san"));
        assertThat(operator.run("profile list").ok()).contains("spiffe");
        assertThat(operator.run("profile show smime").ok()).contains("emailProtection");
        operator.run("profile check --ca daily").ok();
        Path tooLong = operator.file(
                Json.write(Profiles.builtIn()).replace("730", "900").getBytes(UTF_8));
        assertThat(operator.run("profile check --ca daily", tooLong).out())
                .contains("profile smime: the policy does not allow 900 days");
    }

    @Test
    @Tag("slow")
    void aHoldCanBeReleasedUntilItBecomesARevocation() {
        Path leaf = issue("daily");
        for (int round = 0; round < 2; round++) {
            assertThat(operator.run("revoke --ca daily --reason certificateHold --cert", leaf)
                            .err())
                    .doesNotContain("warning");
            assertThat(party.verifyByCrl(leaf, root, root).all()).contains("certificate revoked");
            assertThat(party.askOcsp(leaf, root, root)).contains("certificateHold");
            assertThat(operator.run("cert show --ca daily --cert", leaf).ok()).contains("certificateHold");
            assertThat(FirstRelease.find()
                            .command(operator.home())
                            .run("cert list --ca daily --status revoked")
                            .ok())
                    .contains(Operator.serialOf(leaf));
            assertThat(operator.run("release --ca daily --cert", leaf).err()).doesNotContain("warning");
            party.verifyByCrl(leaf, root, root).ok();
            assertThat(party.askOcsp(leaf, root, root)).contains(": good");
        }

        operator.run(
                        "revoke --ca daily --reason superseded --invalid-since 2020-01-31 --decimal --serial",
                        Operator.read(leaf).getSerialNumber())
                .ok();

        assertThat(operator.run("release --ca daily --cert", leaf).refused()).contains("for good");
        assertThat(Tool.openssl().run("crl -noout -text -in", party.crlOf(leaf)).ok())
                .contains("Invalidity Date", "Jan 31 00:00:00 2020");
        RelyingParty.lintCrl(party.crlOf(leaf));
        assertThat(operator.run("audit log --event released --serial", Operator.serialOf(leaf))
                        .ok()
                        .lines())
                .hasSize(3);
        assertThat(operator.run(
                                "revoke --ca daily --serial",
                                Operator.read(leaf).getSerialNumber())
                        .refused())
                .contains("--decimal");
        assertThat(operator.run("revoke --ca daily --reason certificateHold --cert", root)
                        .refused())
                .contains("root's own");
    }

    @Test
    void manySerialsAreRevokedWithOneCrlOrNoneIs() {
        List<Path> leaves = List.of(issue("daily"), issue("daily"), issue("daily"));
        String list = leaves.stream()
                .map(Operator::serialOf)
                .collect(joining("\"\r\n\"", "\ufeffSerial\r\n\"", "\"\r\n\r\n"));
        assertThat(operator.run("revoke --ca daily --serials", operator.file((list + "ab12").getBytes(UTF_8)))
                        .refused())
                .contains("ab12");
        BigInteger before = crlNumber();
        party.verifyByCrl(leaves.get(0), root, root).ok();

        Result result =
                operator.run("revoke --ca daily --serials", operator.file(list.getBytes(StandardCharsets.UTF_16LE)));

        assertThat(result.ok() + result.err()).contains("Revoked 3").doesNotContain("warning");
        assertThat(crlNumber()).isEqualTo(before.add(BigInteger.ONE));
        assertThat(leaves)
                .allMatch(leaf -> party.verifyByCrl(leaf, root, root).all().contains("certificate revoked"));
    }

    @Test
    void partitionsAreSignedApartAndPublishedToAFolder(@TempDir Path folder) throws IOException {
        Path ca = operator.createCa("large", "--alg", "ML-DSA-44", "--proof", "caller");
        Path before = issue("large");
        String usual = Files.readString(operator.home().profilesFile());
        Files.writeString(
                operator.home().profilesFile(),
                usual.replace("\"name\": \"tls-server\",", "\"name\": \"tls-server\", \"crlPartitions\": 2,"));
        Map<Integer, Path> byPartition = new TreeMap<>();
        try {
            assertThat(operator.run("issue --ca large --csr", operator.request("/CN=a.example.com"))
                            .all())
                    .contains("coseal ca partition large");
            operator.run("ca partition large").ok();
            while (byPartition.size() < 2) {
                Path leaf = issue("large");
                byPartition.put(CrlPartitions.ofSerial(Operator.serialOf(leaf)), leaf);
            }
        } finally {
            Files.writeString(operator.home().profilesFile(), usual);
        }
        operator.run("revoke --ca large --cert", before).ok();
        operator.run("revoke --ca large --cert", byPartition.get(1)).ok();

        operator.run("publish --ca large --dir", folder).ok();

        assertThat(List.of(before, byPartition.get(1)))
                .allMatch(leaf -> party.verifyByCrl(leaf, ca, ca).all().contains("certificate revoked"));
        party.verifyByCrl(byPartition.get(2), ca, ca).ok();
        assertThat(Tool.openssl()
                        .run(
                                "verify -crl_check -CAfile",
                                ca,
                                "-CRLfile",
                                party.crlOf(byPartition.get(2)),
                                byPartition.get(1))
                        .all())
                .contains("different CRL scope");
        RelyingParty.lintCrl(party.crlOf(byPartition.get(1)));
        assertThat(folder.resolve("crl").toFile().list()).containsOnly("large", "large~~1", "large~~2");
        assertThat(folder.resolve("crl/large~~1"))
                .hasBinaryContent(operator.fetch("/crl/large~~1").body());
        assertThat(Files.getPosixFilePermissions(folder.resolve("ca/large"))).contains(PosixFilePermission.OTHERS_READ);
        assertThat(operator.fetch("/crl/large~~3").statusCode()).isEqualTo(404);
        Files.copy(folder.resolve("crl/large~~2"), folder.resolve("crl/large"), StandardCopyOption.REPLACE_EXISTING);
        assertThat(operator.run("publish --ca large --dir", folder).refused()).contains("older than");
    }

    @Test
    void aCaUnderAnOutsideRootRollsOverByRequestAndInstallation() {
        OutsideCa outside = new OutsideCa(operator, Names.parse("CN=Outside Root"));
        Path request = operator.save("ca request below --alg ML-DSA-44 --subject CN=Below");
        operator.run("ca install below --in", outside.certify(request), "--in", outside.certificate())
                .ok();
        Path early = issue("below");
        Path firstChain = operator.save("ca cert below");

        Path renewed = outside.certify(operator.save("ca renew below --new-key"));
        assertThat(operator.save("ca cert below")).hasSameTextualContentAs(firstChain);
        operator.run("ca install below --in", renewed, "--in", outside.certificate())
                .ok();

        operator.run("revoke --ca below --cert", early).ok();
        assertThat(party.verifyByCrl(early, outside.certificate(), firstChain).all())
                .contains("certificate revoked");
        party.verifyByCrl(issue("below"), outside.certificate(), renewed).ok();
    }

    @Test
    void theServiceChangesItsTlsKeyAndEveryClientFollows(@TempDir Path folder) throws Exception {
        try (LocalServers.Running own = LocalServers.Running.start(
                folder.resolve("home"), Clock.systemUTC(), "--nodes 3 --admins 2 --approvals 1")) {
            Operator first = own.operator();
            Operator away = new Operator(first.home().administrator("admin-2"));
            SignerClient connected = first.home().client();
            connected.status();
            Path key = first.newFile();
            Path certificate = first.newFile();
            Tool.openssl()
                    .run(
                            "req -x509 -noenc -newkey rsa:2048 -subj /CN=signer.example.com -keyout",
                            key,
                            "-out",
                            certificate)
                    .ok();
            assertThat(first.run("service replace-tls --cert", root, "--key", key)
                            .refused())
                    .contains("one pair");

            first.run("service replace-tls").ok();
            first.run("service replace-tls --cert", certificate, "--key", key).ok();

            away.run("key list").ok();
            connected.status();
            URI api = URI.create(first.home().settings().service().urls().get(0));
            assertThat(Tool.openssl()
                            .run("s_client -connect " + api.getAuthority())
                            .all())
                    .contains("CN=signer.example.com");
            own.servers().stopService();
            own.servers().up();
            first.run("key list").ok();
        }
    }

    private static Path issue(String ca) {
        return operator.save(
                "issue --ca " + ca + " --san www.example.com --key-type P-256 --key-out", operator.newFile());
    }

    private static BigInteger crlNumber() {
        return InheritedCrl.read(
                        operator.home()
                                .client()
                                .transport()
                                .get("/cas/daily/crl", CaApi.Crl.class)
                                .crl(),
                        Operator.read(root))
                .number();
    }
}
