package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.CosealException;
import io.coseal.wire.Documents;
import io.coseal.wire.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class FaultsTest {
    private static Path root;
    private static Path request;

    @BeforeAll
    static void createRoot(Operator operator) {
        root = operator.createCa("faults");
        request = operator.request("/CN=www.example.com");
    }

    @Test
    void issuingGoesOnWithAnyOneNodeKilled(Operator operator) {
        LocalCluster cluster = new LocalCluster(operator.home());
        for (int id = 1; id <= 4; id++) {
            cluster.node(id).kill();
            Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
            assertThat(cluster.state().nodes())
                    .filteredOn(node -> !node.up())
                    .extracting(LocalCluster.NodeState::id)
                    .containsExactly(id);
            operator.run("cluster up").ok();
        }
    }

    @Test
    void withTwoKilledIssuingFailsNamingThemOcspGoesOnAndAllRecovers(Operator operator) {
        Path leaf = issue(operator);
        LocalCluster cluster = new LocalCluster(operator.home());
        cluster.node(2).kill();
        cluster.node(4).kill();
        assertThat(operator.run("issue --ca faults --csr", request).refused()).contains("no quorum", "node 2, node 4");
        CaApi.IssueOrder order = new CaApi.IssueOrder(
                Text.decode(Documents.readBytes(request, 1 << 20)), Optional.empty(), Optional.empty());
        assertThat(catchThrowableOfType(
                                CosealException.class,
                                () -> new CaClient(operator.home().client()).issue("faults", order, "k"))
                        .problem()
                        .status())
                .isEqualTo(503);
        assertThat(operator.fetch("/health").statusCode()).isEqualTo(503);
        operator.run("revoke --ca faults --serial " + Operator.serialOf(leaf)).ok();
        assertThat(Tool.openssl()
                        .run(
                                "ocsp -url " + operator.url("/ocsp/faults") + " -CAfile",
                                root,
                                "-issuer",
                                root,
                                "-cert",
                                leaf)
                        .ok())
                .contains(": revoked");
        assertThat(operator.fetch("/crl/faults").statusCode()).isEqualTo(200);
        operator.run("cluster up").ok();
        Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        assertThat(Tool.openssl()
                        .run("verify -crl_check -CAfile", root, "-CRLfile", operator.save("crl --ca faults"), leaf)
                        .all())
                .contains("revoked");
    }

    @Test
    void aFrozenNodeIsPassedOver(Operator operator) {
        issue(operator);
        long pid = new LocalCluster(operator.home()).node(3).pid().orElseThrow();
        Tool.named("sh").run("-c", "kill -STOP " + pid).ok();
        try {
            Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        } finally {
            Tool.named("sh").run("-c", "kill -CONT " + pid).ok();
        }
    }

    @Test
    void killingEverythingLosesNoKeyAndNoCertificateAndANodeLearnsThePolicyItMissed(Operator operator) {
        LocalCluster cluster = new LocalCluster(operator.home());
        cluster.node(4).kill();
        assertThat(operator.run("policy set faults --in", operator.save("policy show faults"))
                        .ok())
                .contains("[1, 2, 3]");
        String serial = Operator.serialOf(issue(operator));
        cluster.service().kill();
        IntStream.rangeClosed(1, 3).forEach(id -> cluster.node(id).kill());
        assertThat(operator.run("cert list --ca faults").refused()).contains("coseal cluster up");
        operator.run("cluster up").ok();
        assertThat(operator.run("cert show --ca faults --serial " + serial).ok())
                .contains("valid");
        Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        Operator.await(
                "node 4's policy",
                () -> Files.exists(operator.home().node(4).path().resolve("policies/faults.json")));
        operator.run("audit verify").ok();
    }

    private static Path issue(Operator operator) {
        return operator.save("issue --ca faults --csr", request);
    }
}
