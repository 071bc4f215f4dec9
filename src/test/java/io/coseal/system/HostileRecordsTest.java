package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.Database;
import io.coseal.wire.roster.InstallationTimestamp;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.ColumnMapRowMapper;

/** A service whose database has been edited, or that sits behind a proxy. Its servers run in the test's own process. */
class HostileRecordsTest {
    private static final String PROXY_SETTING = "server.tomcat.remoteip.protocol-header";

    private static Operator operator;
    private static Servers servers;
    private static Database database;
    private static Path request;

    @BeforeAll
    static void start(@TempDir Path folder) {
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 3").ok();
        servers = new Servers(operator.home());
        System.setProperty(PROXY_SETTING, "X-Forwarded-Proto");
        try {
            servers.up();
        } finally {
            System.clearProperty(PROXY_SETTING);
        }
        database = servers.bean(Database.class);
        operator.createCa("root", "--alg", "ML-DSA-44");
        request = operator.request("/CN=www.example.com");
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/v1/keys", "/roster"})
    void aHeaderDoesNotMakeThePublicPortPassForTheTlsPort(String route) {
        HttpRequest.Builder plain = HttpRequest.newBuilder(URI.create(operator.url(route)))
                .header("Authorization", "Bearer " + operator.run("token").ok().strip())
                .header("X-Forwarded-Proto", "https");

        assertThat(operator.fetch(plain).statusCode()).isEqualTo(403);
    }

    /** Each edit leaves the listed digest as it was. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "subject = 'CN=harmless'",
                "names = '{\"names\":[]}'",
                "not_after = 1",
                "signature = digest",
                "to_be_signed = (SELECT to_be_signed FROM certificate ORDER BY id LIMIT 1)",
                "signature = NULL, subject = 'CN=harmless'",
                "signature = NULL, to_be_signed = X''"
            })
    void theAuditFindsACertificateWhoseRecordWasAltered(String edit) {
        String serial = Operator.serialOf(operator.save("issue --ca root --csr", request));
        Map<String, Object> intact = database.list(
                        row -> new ColumnMapRowMapper().mapRow(row, 0),
                        "SELECT * FROM certificate WHERE serial = ?",
                        serial)
                .get(0);
        try {
            servers.withSyncPaused(() -> {
                update("UPDATE certificate SET " + edit + " WHERE serial = ?", serial);
                Result audit = operator.run("audit verify");

                assertThat(audit.status()).isOne();
                assertThat(audit.out()).contains(serial, "www.example.com");
            });
        } finally {
            Stream.of("subject", "names", "not_after", "signature", "to_be_signed")
                    .forEach(column -> update(
                            "UPDATE certificate SET " + column + " = ? WHERE serial = ?", intact.get(column), serial));
        }
    }

    /** A crash between signing and storing leaves this. It can still be found and revoked. */
    @Test
    void theAuditAcceptsATrueRecordThatLacksItsSignature() {
        String serial = Operator.serialOf(operator.save("issue --ca root --csr", request));
        servers.withSyncPaused(() -> {
            update("UPDATE certificate SET signature = NULL WHERE serial = ?", serial);

            assertThat(operator.run("audit verify").ok()).doesNotContain(serial);
        });
    }

    @Test
    @Tag("slow")
    void anEarlierChainCanBeInstalledAgainButNotReplayed() {
        Path csr = operator.save("ca request sub --alg ML-DSA-44 --subject CN=Sub");
        Path root = operator.save("ca cert root");
        List<Path> certificates = Stream.generate(() -> operator.save("ca certify --ca root --in", csr))
                .limit(2)
                .toList();
        CaClient cas = new CaClient(operator.home().client());
        operator.run("ca install sub --in", certificates.get(0), "--in", root).ok();
        CaApi.Authority earlier = cas.authority("sub");
        operator.run("ca install sub --in", certificates.get(1), "--in", root).ok();

        assertThatThrownBy(() -> operator.home()
                        .client()
                        .transport()
                        .post("/cas/sub/chain", earlier.installation().orElseThrow(), CaApi.Authority.class))
                .hasMessageContaining("a later chain");
        new CaRepository(database).update(earlier);
        assertThat(operator.run("ca cert sub").refused()).contains("latest chain");
        new CaRepository(database)
                .update(new CaApi.Authority("sub", "sub", earlier.charter(), Optional.empty(), earlier.chain()));
        assertThat(operator.run("ca cert sub").refused()).contains("not what the administrators signed");

        operator.run("ca install sub --in", certificates.get(0), "--in", root).ok();
        Signed datedAhead = InstallationTimestamp.sign(
                operator.home().identity(),
                earlier.installation().orElseThrow().unverified(Statement.Installation.class),
                Instant.now().plusSeconds(3600));
        assertThatThrownBy(() ->
                        operator.home().client().transport().post("/cas/sub/chain", datedAhead, CaApi.Authority.class))
                .hasMessageContaining("Check the clocks");
        assertThat(operator.save("ca cert sub")).hasSameTextualContentAs(certificates.get(0));
    }

    /** The first certificate is true to the charter, so only the nodes can show that it has been replaced. */
    @Test
    void aCasFirstCertificateCannotPassForOneThatWasInstalledSince() {
        Path certificate = operator.createCa("top", "--alg", "ML-DSA-44");
        CaApi.Authority first = new CaClient(operator.home().client()).authority("top");
        operator.run("ca install top --in", certificate).ok();
        try {
            servers.withSyncPaused(() -> {
                new CaRepository(database).update(first);
                assertThat(operator.run("ca cert top").refused()).contains("latest chain");
            });
        } finally {
            operator.run("ca install top --in", certificate).ok();
        }
    }

    private static void update(String sql, Object... values) {
        database.write(sql, values);
    }
}
