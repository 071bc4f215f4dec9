package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.store.Database;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What relying parties and monitors see of a cluster in this process. */
@Tag("slow")
class AvailabilityTest {
    private static Operator operator;
    private static Servers servers;
    private static Path root;
    private static Path request;
    private static int metricsPort;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 3").ok();
        metricsPort = LocalSetup.freePorts(1).get(0);
        Path settings = operator.home().service().settingsFile();
        Files.writeString(
                settings,
                Files.readString(settings).replace("\"apiPort\"", "\"metricsPort\": " + metricsPort + ", \"apiPort\""));
        servers = new Servers(operator.home());
        servers.up();
        root = operator.createCa("root", "--alg", "ML-DSA-44");
        request = operator.request("/CN=www.example.com");
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @BeforeEach
    void isHealthy() {
        awaitHealth("\"healthy\":true");
    }

    @Test
    void anOcspAnswerHasTheHeadersOfRfc5019AndARevocationShowsAtOnce() {
        Path leaf = operator.save("issue --ca root --csr", request);
        Ocsp question = new Ocsp(Operator.read(root), Operator.serialOf(leaf));
        String path =
                "/ocsp/root/" + URLEncoder.encode(Bytes.of(question.request()).toString(), UTF_8);
        HttpResponse<byte[]> good = operator.fetch(path);
        assertThat(good.headers().map()).containsKeys("date", "last-modified", "expires", "etag", "content-length");
        assertThat(header(good, "cache-control")).matches("max-age=1[78]\\d\\d, must-revalidate, no-transform, public");
        assertThat(operator.fetch(question.postTo(operator.url("/ocsp/root"))).body())
                .isEqualTo(good.body());
        assertThat(again(path, good).statusCode()).isEqualTo(304);
        HttpResponse<byte[]> crl = operator.fetch("/crl/root");

        operator.run("revoke --ca root --serial " + question.serial()).ok();
        assertThat(Ocsp.statusIn(again(path, good).body())).isEqualTo("revoked");
        assertThat(Tool.openssl()
                        .run(
                                "ocsp -no_nonce -url " + operator.url("/ocsp/root") + " -CAfile",
                                root,
                                "-issuer",
                                root,
                                "-cert",
                                leaf)
                        .all())
                .contains("verify OK", ": revoked");
        Operator.await("the next CRL", () -> again("/crl/root", crl).statusCode() == 200);
        assertThat(header(operator.fetch("/ocsp/root/junk"), "cache-control")).isEqualTo("no-store");
    }

    @ParameterizedTest
    @CsvSource({"/crl/root, 60", "/ca/root, 3600"})
    void aCrlAndACertificateCanBeCachedAndRevalidated(String path, int maxAge) {
        operator.run("crl --ca root").ok();
        HttpResponse<byte[]> first = operator.fetch(path);
        assertThat(header(first, "cache-control")).contains("max-age=" + maxAge, "public");
        assertThat(header(first, "etag")).isEqualTo('"' + Bytes.of(first.body()).fingerprint() + '"');

        HttpResponse<byte[]> second = again(path, first);
        assertThat(second.statusCode()).isEqualTo(304);
        assertThat(header(second, "etag")).isEqualTo(header(first, "etag"));
    }

    @Test
    void theMetricsAreOnlyOnTheirOwnPortUnderOldAndNewNames() {
        String url = "http://127.0.0.1:" + metricsPort;
        assertThat(new String(
                        operator.fetch(HttpRequest.newBuilder(URI.create(url + "/metrics")))
                                .body(),
                        UTF_8))
                .contains(
                        "coseal_crl_expiry_seconds{ca=\"root\"",
                        "coseal_crl_expiry_timestamp_seconds{ca=\"root\"",
                        "coseal_node_clock_offset_seconds{node=\"3\"",
                        "coseal_node_disk_free_bytes{",
                        "coseal_service_disk_free_bytes",
                        "coseal_health_findings{check=\"disk\",severity=\"failing\"} 0",
                        "coseal_ocsp_responses_total{source=\"cache\"",
                        "coseal_port_connections{port=\"metrics\"}",
                        "coseal_port_dropped_connections_total{");
        assertThat(operator.fetch("/metrics").statusCode()).isEqualTo(404);
        assertThat(operator.fetch(HttpRequest.newBuilder(URI.create(url + "/crl/root")))
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void clocksTooFarApartFailHealthButNotReadiness() {
        servers.restartNode(2, Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-6)));
        awaitHealth("\"failing\":[\"clocks\"]");

        assertThat(operator.fetch("/health").statusCode()).isEqualTo(503);
        assertThat(operator.fetch("/health/ready").statusCode()).isEqualTo(200);
        assertThat(operator.run("cluster status").ok())
                .contains("FAILING: The clocks are over 4 minutes apart", "that of node 2.");
        restartNode(2);
    }

    @Test
    void aNodeThatCannotWriteGives503AndFailsHealth() throws IOException {
        Path log = operator.home().node(3).audit().resolve("audit.log");
        Path aside = Files.move(log, operator.newFile());
        Files.createDirectory(log);
        CaApi.IssueOrder order = new CaApi.IssueOrder(Files.readString(request), Optional.empty(), Optional.empty());
        CosealException failure = catchThrowableOfType(
                CosealException.class, () -> new CaClient(operator.home().client()).issue("root", order, "full"));

        assertThat(failure.problem()).isEqualTo(Problem.UNAVAILABLE);
        assertThat(failure).hasMessageContaining("node 3: cannot write").hasMessageNotContaining("refused");
        awaitHealth("\"failing\":[\"disk\"");
        Files.delete(log);
        Files.move(aside, log);
        restartNode(3);
        assertThat(new CaClient(operator.home().client())
                        .issue("root", order, "full")
                        .certificate())
                .isPresent();
    }

    @Test
    void aServiceThatCannotWriteFailsHealth() throws IOException {
        Path obstacle = Files.createDirectory(operator.home().service().path().resolve(".trial.tmp"));
        awaitHealth("\"failing\":[\"disk\"]");
        assertThat(operator.run("cluster status").ok()).contains("FAILING: The service cannot write");
        Files.delete(obstacle);
    }

    @Test
    void aTypoInTheProfilesIsReportedAndStopsNothing() throws IOException {
        Path file = operator.home().profilesFile();
        String usual = Files.readString(file);
        Files.writeString(file, usual.replace("keyUsages", "keyUsage"));

        assertThat(operator.run("issue --ca root --csr", request).all())
                .contains("warning", "keyUsage", "BEGIN CERTIFICATE");
        awaitHealth("\"warnings\":[\"profiles\"]");
        assertThat(operator.fetch("/health").statusCode()).isEqualTo(200);
        assertThat(operator.run("cluster status").ok()).contains("last good profiles", "keyUsage");
        Files.writeString(file, usual);
    }

    @Test
    void damagedRowsFailHealthAndTheOtherCaGoesOn() {
        Database database = servers.bean(Database.class);
        database.write("INSERT INTO signing_key VALUES ('bad', '{', '{', 1, '{', 1, '{', 0)");
        database.write("INSERT INTO ca_generation VALUES ('bad', 1, 'bad', '{', NULL, '{', NULL, NULL)");
        servers.stopService();
        servers.up();

        Path leaf = operator.save("issue --ca root --csr", request);
        operator.run("revoke --ca root --serial " + Operator.serialOf(leaf)).ok();
        Operator.await(
                "the CRL",
                () -> Certificates.readCrl(operator.fetch("/crl/root").body(), Operator.read(root))
                                .getRevokedCertificate(Operator.read(leaf).getSerialNumber())
                        != null);
        assertThat(operator.run("cluster status").ok())
                .contains("row of key bad is damaged", "row of CA bad is damaged");
        servers.bean(Database.class).write("DELETE FROM signing_key WHERE name = 'bad'");
        servers.bean(Database.class).write("DELETE FROM ca_generation WHERE ca = 'bad'");
    }

    private static void restartNode(int id) {
        servers.restartNode(id, Clock.systemUTC());
        servers.await();
    }

    private static void awaitHealth(String part) {
        Operator.await(part, () -> new String(operator.fetch("/health").body(), UTF_8).contains(part));
    }

    private static HttpResponse<byte[]> again(String path, HttpResponse<byte[]> earlier) {
        return operator.fetch(HttpRequest.newBuilder(URI.create(operator.url(path)))
                .header("If-None-Match", "\"other\", W/" + header(earlier, "etag")));
    }

    private static String header(HttpResponse<byte[]> response, String name) {
        return response.headers().firstValue(name).orElseThrow();
    }
}
