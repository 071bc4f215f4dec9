package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.AuditTrail;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.Proof;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Credentials and signed orders as an operator meets them, and the log that names their holders. */
@ExtendWith(SharedCluster.class)
class CredentialsTest {
    private static Path ca;
    private static Path inScope;

    @BeforeAll
    static void createCas(Operator operator) {
        operator.createCa("teams", "--alg", "ML-DSA-44");
        ca = operator.createCa("proven", "--alg", "ML-DSA-44", "--proof", "caller");
        inScope = operator.request("/CN=a.ci.example.com");
    }

    @Test
    void aCredentialWorksWithinItsScopeUntilItIsRemoved(Operator operator, @TempDir Path folder) {
        Object[] add = {
            "credential add ci --ca proven --permit DNS:ci.example.com --profile tls-server --expires 2d --home", folder
        };
        operator.run(add).ok();
        Operator ci = new Operator(new HomeFolder(folder));
        Path own = ci.save("issue --ca proven --csr", inScope);
        Path others = operator.save("issue --ca proven --csr", inScope);
        Tool.openssl().run("verify -CAfile", ci.save("ca cert proven"), own).ok();

        assertThat(ci.run("issue --ca proven --csr", operator.request("/CN=www.example.com"))
                        .refused())
                .contains("node 1", "outside the scope");
        assertThat(ci.run("issue --ca proven --profile code-signing --csr", inScope)
                        .refused())
                .contains("node 1", "only for these profiles");
        assertThat(List.of(ci.run("issue --ca teams --csr", inScope), ci.run("cert list --ca teams")))
                .allMatch(result -> result.refused().contains("only for CA proven"));
        assertThat(List.of("credential list", "approval list", "key list", "custodian list"))
                .allSatisfy(command -> assertThat(ci.run(command).status()).isOne());
        assertThat(ci.run("revoke --ca proven --serial", Operator.serialOf(others))
                        .refused())
                .contains("only the certificates that it asked for");
        ci.run("revoke --ca proven --serial", Operator.serialOf(own)).ok();
        assertThat(ci.run("cert show --ca proven --serial", Operator.serialOf(own))
                        .ok())
                .contains("issued for ci;", "revoked for ci:");
        assertThat(operator.run("credential list").ok())
                .containsPattern("ci +valid .* proven +tls-server +ci.example.com");
        assertThat(operator.run("credential add ci --ca proven --home", folder.resolve("twin"))
                        .refused())
                .contains("Remove it first");

        SignerClient leaked = ci.home().clientAs(ci.home().identity(), ci.home().roster());
        leaked.status();
        operator.run("credential remove ci").ok();
        assertThatThrownBy(leaked::status).hasMessageContaining("credential");
        operator.run(add).ok();
        assertThatThrownBy(leaked::status).hasMessageContaining("credential");
        ci.run("issue --ca proven --csr", inScope).ok();
    }

    @Test
    void aTokenAloneGetsACertificateOnlyWhereTheServicesWordCounts(Operator operator, @TempDir Path folder)
            throws IOException {
        Operator bot = new Operator(new HomeFolder(folder));
        Path card = bot.save("identity requester bot");
        Object[] join = {
            "roster install",
            operator.save("roster export"),
            "--fingerprint",
            operator.home().roster().current().fingerprint()
        };
        assertThat(bot.run(join).refused()).contains("must be approved");
        assertThat(operator.run("credential add other --ca teams --card", card).refused())
                .contains("identity requester other");
        operator.run("credential add bot --ca teams --ca proven --permit DNS:ci.example.com --card", card)
                .ok();
        bot.run(join).ok();

        CaClient byToken = new CaClient(bot.home().client());
        String serial = byToken.issue("teams", unsigned(inScope), "1").summary().serial();
        assertThatThrownBy(() -> byToken.issue("teams", unsigned(operator.request("/CN=bank.org")), "2"))
                .hasMessageContaining("outside the scope");
        assertThatThrownBy(() -> byToken.issue("proven", unsigned(inScope), "3"))
                .hasMessageContainingAll("node 1", "the caller's own signature");
        assertThat(events(operator, "--ca teams --caller bot --since 1h"))
                .singleElement()
                .matches(event -> event.serial().equals(Optional.of(serial))
                        && event.proof().equals(Optional.of(Proof.SERVICE)));
    }

    @Test
    void theLogSaysWhoIssuedAndRevokedAndASpreadsheetRunsNoneOfIt(Operator operator) throws IOException {
        Path request = operator.request("/CN=Mail", "-addext", "subjectAltName=email:=cmd@example.com");
        String serial = Operator.serialOf(operator.save("issue --ca proven --csr", request));
        operator.run("revoke --ca proven --reason superseded --serial", serial).ok();

        List<AuditTrail.Event> events = events(operator, "--serial " + serial.toUpperCase(Locale.ROOT));
        assertThat(events)
                .map(AuditTrail.Event::event)
                .containsExactly(AuditTrail.Kind.ISSUED, AuditTrail.Kind.REVOKED);
        assertThat(events)
                .allMatch(event -> event.confirmed()
                        && event.caller().equals(Optional.of("admin-1"))
                        && event.proof().equals(Optional.of(Proof.CALLER)));
        assertThat(operator.run("audit log --csv --serial", serial).ok()).contains("\"'=cmd@example.com\"");
        assertThat(operator.run("audit log --ca proven --serial", Operator.serialOf(ca))
                        .ok())
                .containsPattern("issued .* service +admin-1 ");
        assertThat(events(operator, "--since 2999-01-01")).isEmpty();
        assertThat(operator.run("audit log --json --csv").status()).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void aListOfRequestersWithoutTheServiceStopsNeitherCrlsNorOrders(Operator operator) {
        operator.createCa("listed", "--alg", "ML-DSA-44");
        String policy = operator.run("policy show listed")
                .ok()
                .replaceFirst("(\"requesters\": \\[\\s*)\"\\*\"", "$1\"plugin\"");
        operator.run("policy set listed --in", operator.file(policy.getBytes(UTF_8)))
                .ok();

        String serial = Operator.serialOf(operator.save("issue --ca listed --csr", inScope));
        operator.run("revoke --ca listed --serial", serial).ok();
        assertThat(Tool.openssl()
                        .run("crl -noout -text -in", operator.save("crl --ca listed"))
                        .ok())
                .containsIgnoringCase(serial);
        assertThatThrownBy(() -> new CaClient(operator.home().client()).issue("listed", unsigned(inScope), "1"))
                .hasMessageContaining("service may not use");
    }

    private record Events(List<AuditTrail.Event> all) {}

    private static List<AuditTrail.Event> events(Operator operator, String filters) {
        return Json.read(
                        "{\"all\":"
                                + operator.run("audit log --json " + filters).ok() + "}",
                        Events.class)
                .all;
    }

    private static CaApi.IssueOrder unsigned(Path request) throws IOException {
        return new CaApi.IssueOrder(Files.readString(request), Optional.empty(), Optional.empty());
    }
}
