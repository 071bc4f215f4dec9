package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.client.Api;
import io.coseal.client.Transport;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.KeyRepository;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Invariant "nodes are the record": whatever is restored or lost, no certificate or revocation is. An act takes two administrators. */
class RestoresTest {
    private static final List<Integer> ALL = List.of(1, 2, 3, 4);

    private static Operator operator;
    private static Operator second;
    private static Servers servers;
    private static Path root;
    private static Path request;
    private static Path service;

    @BeforeAll
    static void start(@TempDir Path folder) {
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --admins 2").ok();
        second = new Operator(operator.home().administrator("admin-2"));
        service = operator.home().service().path();
        servers = new Servers(operator.home());
        servers.up();
        try (Approver approver = new Approver(second)) {
            root = operator.createCa("root", "--alg", "ML-DSA-44");
        }
        request = operator.request("/CN=www.example.com");
    }

    @BeforeEach
    void mend() {
        servers.up();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @Test
    void anOldCopyOfTheServiceSaysNothingUntilItHasCaughtUp(@TempDir Path copy) throws IOException {
        Path old = issue();
        operator.run("backup keygen --recovery-key", copy.resolve("secret"), "--out", copy.resolve("public"))
                .ok();
        operator.run("service backup --to", copy.resolve("public"), "--out", copy.resolve("backup"))
                .ok();
        Path newer = issue();
        revoke(old).ok();
        BigInteger number = numberOf(operator.save("crl --ca root"));

        servers.stopService();
        servers.stopNodes(ALL);
        FileSystemUtils.deleteRecursively(service);
        assertThat(operator.run("cluster up").refused()).contains("service restore");
        Object[] restore = {
            "service restore",
            copy.resolve("backup"),
            "--recovery-key",
            copy.resolve("secret"),
            "--dir",
            service,
            "--key-file",
            operator.newFile()
        };
        operator.run(restore).ok();
        assertThat(operator.run(restore).refused()).contains("empty folder");
        servers.startService();

        assertThat(ocsp(old)).containsIgnoringCase("tryLater");
        assertThat(List.of("/crl/root", "/health"))
                .allMatch(path -> operator.fetch(path).statusCode() == 503);
        assertThat(operator.run("cert list --ca root").refused()).contains("cannot tell whether");
        servers.up();
        assertRevoked(old);
        assertThat(ocsp(newer)).contains(": good");
        revoke(newer).ok();
        assertThat(numberOf(assertRevoked(newer))).isGreaterThan(number);
        operator.run("audit verify").ok();
    }

    @Test
    @Tag("slow")
    void aLostDatabaseIsRebuiltEvenFromNodesThatWereAwayOrRestored(@TempDir Path copy) throws IOException {
        try (Approver approver = new Approver(second)) {
            operator.run("key refresh root --every 30d").ok();
            operator.run("credential add team --ca root --home", copy.resolve("team"))
                    .ok();
        }
        Operator team = new Operator(new HomeFolder(copy.resolve("team")));
        servers.stopNodes(List.of(4));
        Path fourth = operator.home().node(4).path();
        FileSystemUtils.copyRecursively(fourth, copy.resolve("old"));
        servers.up();
        Path early = issue();
        Path late = issue();
        Path teams =
                operator.file(team.run("issue --ca root --csr", request).ok().getBytes(UTF_8));
        revoke(early).ok();

        servers.stopNodes(List.of(3, 4));
        servers.await();
        Result withoutQuorum = revoke(late);
        assertThat(withoutQuorum.ok() + withoutQuorum.err()).contains("Revoked", "nodes [3, 4] do not confirm");
        assertThat(ocsp(late)).contains(": revoked");
        Files.copy(copy.resolve("old/record.db"), fourth.resolve("record.db"), StandardCopyOption.REPLACE_EXISTING);
        servers.up();
        assertThat(servers.bean(NodeRecord.class).catchUp()).isEmpty();
        Map<String, String> before = listings();

        servers.stopService();
        servers.stopNodes(List.of(1, 2));
        DurableFiles.list(service, "records.db*").forEach(DurableFiles::delete);
        Result recovery = second.run("service recover --dir", service);
        assertThat(recovery.ok() + recovery.err()).contains("nodes [3, 4] hold: ", "nodes [1, 2] were not read");
        servers.up();

        assertThat(listings()).isEqualTo(before);
        assertRevoked(early);
        assertRevoked(late);
        team.run("revoke --ca root --serial", Operator.serialOf(teams)).ok();
        assertThat(servers.bean(KeyRepository.class).schedules()).hasSize(1);
    }

    @Test
    @Tag("slow")
    void aServiceWhoseFolderIsLostWithNoBackupIsReplaced() throws IOException {
        Path revoked = issue();
        revoke(revoked).ok();
        Map<String, String> before = listings();
        servers.close();
        FileSystemUtils.deleteRecursively(service);

        String advice = operator.run("service recover").refused();
        String fingerprint = advice.replaceFirst("(?s).*fingerprint (\\w+).*", "$1");
        Path draft = operator.home().path().resolve("roster-draft.json");
        assertThat(operator.run("roster install", draft, "--fingerprint", fingerprint)
                        .refused())
                .contains("not approved");
        Path signed = second.save("roster sign", draft, "--fingerprint", fingerprint);
        Stream.of(operator, second)
                .forEach(each -> each.run("roster install", draft, signed, "--fingerprint", fingerprint)
                        .ok());
        Stream.concat(
                        Stream.of(service),
                        ALL.stream().map(id -> operator.home().node(id).path()))
                .forEach(folder -> operator.run("roster install", signed, "--fingerprint", fingerprint, "--dir", folder)
                        .ok());
        servers.startService();
        assertThat(List.of("key list", "ca list"))
                .allMatch(list -> operator.run(list).refused().contains("cannot tell whether"));
        servers.up();

        assertThat(listings()).isEqualTo(before);
        assertThat(operator.home().client().status().record().orElseThrow().recovered())
                .isPositive();
        Operator.await("a new responder", () -> ocsp(revoked).contains(": revoked"));
        assertRevoked(revoked);
    }

    @Test
    void aRevocationThatIsDroppedFromTheDatabaseIsNotDroppedFromACrl() {
        Path leaf = issue();
        revoke(leaf).ok();
        BigInteger number = numberOf(operator.save("crl --ca root"));
        Database database = servers.bean(Database.class);
        database.durably(() ->
                database.write("UPDATE certificate SET revoked_at = NULL WHERE serial = ?", Operator.serialOf(leaf))
                        + database.write("UPDATE ca SET last_crl_number = NULL")
                        + database.write("DELETE FROM latest_crl"));

        servers.bean(CrlPublisher.class).reissue(servers.bean(CaRegistry.class).seriesAt("root"));
        assertThat(numberOf(assertRevoked(leaf))).isGreaterThan(number);
    }

    @Test
    void aRevocationIsNotAcknowledgedWhileANodeThatIsUpCannotStoreIt() throws IOException {
        Path leaf = issue();
        servers.stopNodes(List.of(4));
        Path file = operator.home().node(4).path().resolve("record.db");
        Files.write(file, new byte[9000]);
        servers.up();

        for (int tries = 0; tries < 2; tries++) {
            assertThat(revoke(leaf).refused()).contains("not every node has stored it", "node 4", "record.db");
        }
        assertThat(ocsp(leaf)).contains(": revoked");
        Files.delete(file);
        Result repeated = revoke(leaf);
        assertThat(repeated.ok() + repeated.err()).doesNotContain("warning");
    }

    @Test
    @Tag("slow")
    void revokingACaTakesTheQuorumByCommandAndByRoute() {
        Path outside = operator.request("/CN=Outside CA");
        Path certificate;
        try (Approver approver = new Approver(second)) {
            certificate = operator.save("ca certify --ca root --in", outside);
        }
        String serial = Operator.serialOf(certificate);
        Transport route = operator.home().client().transport();
        CaApi.RevokeOrder byToken = new CaApi.RevokeOrder(Optional.empty(), Optional.empty());
        for (int tries = 0; tries < 2; tries++) {
            assertThatThrownBy(() ->
                            route.post("/cas/root/certificates/" + serial + "/revocation", byToken, CaApi.Detail.class))
                    .hasMessageContaining("coseal approval approve");
        }
        assertThat(operator.run("revoke --no-wait --ca root --serial", serial).refused())
                .contains("still waits");

        assertThat(operator.run("approval list").ok().lines())
                .hasSize(2)
                .last()
                .asString()
                .contains("1 of 2", "CN=Outside CA");
        assertThat(route.get("/proposals", Api.ProposalList.class).proposals())
                .as("for the first release's clients")
                .isEmpty();
        assertThat(ocsp(certificate)).contains(": good");
        second.run("revoke --ca root --serial", serial).ok();
        assertRevoked(certificate);
        assertThat(operator.run("cert show --ca root --serial", serial).ok())
                .contains("revoked for admin-1, approved by admin-1, admin-2");
    }

    private static Path issue() {
        return operator.save("issue --ca root --csr", request);
    }

    private static Result revoke(Path certificate) {
        return operator.run("revoke --ca root --reason superseded --serial", Operator.serialOf(certificate));
    }

    /** Without responders, since a service that has lost its own gets a new one. */
    private static Map<String, String> listings() {
        return Stream.of("cert list --ca root", "ca list", "ca cert root", "key list", "credential list")
                .collect(Collectors.toMap(
                        command -> command,
                        command -> operator.run(command)
                                .ok()
                                .lines()
                                .filter(line -> !line.contains("ocsp-responder"))
                                .sorted()
                                .collect(joining("\n"))));
    }

    private static String ocsp(Path certificate) {
        return Tool.openssl()
                .run("ocsp -CAfile", root, "-issuer", root, "-cert", certificate, "-url", operator.url("/ocsp/root"))
                .all();
    }

    /** By OCSP and by the CRL, which it gives. */
    private static Path assertRevoked(Path certificate) {
        Operator.await("a responder", () -> !ocsp(certificate).contains("trylater"));
        assertThat(ocsp(certificate)).contains("verify OK", ": revoked");
        Path crl = operator.save("crl --ca root");
        assertThat(Tool.openssl()
                        .run("verify -crl_check -CAfile", root, "-CRLfile", crl, certificate)
                        .all())
                .contains("certificate revoked");
        return crl;
    }

    private static BigInteger numberOf(Path crl) {
        return Serials.parse(
                Tool.openssl().run("crl -noout -crlnumber -in", crl).ok().replace("crlNumber=", ""));
    }
}
