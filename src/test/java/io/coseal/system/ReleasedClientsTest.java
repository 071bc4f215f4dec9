package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.SignerClient;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The first release's command and plugin, on a cluster with today's policies and proposals. */
@ExtendWith(SharedCluster.class)
class ReleasedClientsTest {
    private static FirstRelease release;
    private static Tool released;
    private static Path root;

    @BeforeAll
    static void createCa(Operator operator) {
        release = FirstRelease.find();
        released = release.command(operator.home());
        root = operator.createCa(
                "recent", "--alg", "ML-DSA-44", "--permit", "DNS:example.com", "--exclude", "DNS:secret.example.com");
        // That release cannot read this proposal, and must never be shown it.
        operator.run("credential add recent --ca recent --home", operator.newFile())
                .ok();
    }

    @Test
    void theCommandListsIssuesAndEditsAPolicyWithoutLosingItsRestrictions(Operator operator) {
        assertThat(released.run("key list").ok()).contains("recent");
        Path leaf = operator.file(released.run("issue --ca recent --csr", operator.request("/CN=www.example.com"))
                .ok()
                .getBytes(UTF_8));
        Tool.openssl().run("verify -CAfile", root, leaf).ok();

        released.run("revoke --ca recent --serial", Operator.serialOf(leaf)).ok();
        assertThat(released.run("audit verify").all()).contains("Checked").doesNotContain("cannot be read");

        Restrictions before = policy(operator).restrictions();
        String edited = released.run("policy show recent")
                .ok()
                .replace("\"longestValidityDays\": 825", "\"longestValidityDays\": 100");
        released.run("policy set recent --in", operator.file(edited.getBytes(UTF_8)))
                .ok();
        assertThat(policy(operator).longestValidityDays()).isEqualTo(100);
        assertThat(policy(operator).restrictions()).isEqualTo(before).isNotEqualTo(Restrictions.NONE);
    }

    @Test
    @Tag("slow")
    void theCommandMakesACaBelowANewOneAndTodaysWarnsOfWhatThatLeavesOpen(Operator operator) {
        released.run(
                        "ca init early --alg ML-DSA-44 --parent recent --subject CN=Early --permit DNS:a.example.com --exclude DNS:no.a.example.com")
                .ok();
        Result shown = operator.run("policy show early");
        assertThat(Json.read(shown.ok(), Policy.class).permittedNames().ip()).containsExactly("*");
        assertThat(shown.err())
                .contains(
                        "open: ip, email, uri, other",
                        "no.a.example.com",
                        "policyOids",
                        "urls",
                        "respondersForRequesters");
        operator.run(
                        "issue --ca early --csr",
                        operator.request(
                                "/CN=a.example.com", "-addext", "subjectAltName=DNS:a.example.com,IP:10.0.0.1"))
                .ok();
    }

    @Test
    @Tag("slow")
    void theCommandApprovesANewProposalAndThePluginSetsUpACaAfterIt(Operator operator, @TempDir Path out)
            throws IOException {
        SignerClient requester = operator.home()
                .clientAs(
                        Identity.read(operator.home().requesterFile()),
                        operator.home().roster());
        Proposal proposal = Proposal.on(requester.key("recent"), new Act.SetPolicy(policy(operator)), Instant.now());
        String id =
                requester.submit(requester.identity().sign(proposal)).proposal().id();
        assertThat(released.run("approval show " + id).ok()).contains("secret.example.com");
        assertThat(released.run("approval approve " + id).ok()).containsIgnoringCase("State: done");

        Path settings = operator.newFile();
        String pin =
                operator.run("plugin export --with-roster --out", settings).ok().strip();
        try (Approver approver = new Approver(operator)) {
            release.host(settings, pin, "early-host", out).ok();
        }
        Path ca = operator.file(
                Pem.certificate(Bytes.of(Files.readAllBytes(out.resolve("ca")))).getBytes(UTF_8));
        assertThat(Tool.openssl()
                        .run(
                                "verify -crl_check -CAfile",
                                ca,
                                "-CRLfile",
                                out.resolve("token-crl"),
                                out.resolve("token-leaf"))
                        .all())
                .contains("certificate revoked");
    }

    private static Policy policy(Operator operator) {
        return operator.home().client().policy("recent").orElseThrow();
    }
}
