package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedCluster.class)
@Tag("slow")
class FaultsTest {
    private static Path root;
    private static Path request;

    @BeforeAll
    static void createRoot(Operator operator) {
        root = operator.createCa("faults");
        request = operator.request("/CN=www.example.com");
    }

    @Test
    void issuingGoesOnWithANodeKilled(Operator operator) {
        issueWithout(1, operator);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void theSameHoldsForEachOtherNode(int id, Operator operator) {
        issueWithout(id, operator);
    }

    private static void issueWithout(int id, Operator operator) {
        issue(operator);
        operator.cluster().kill(id);
        Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        assertThat(new LocalCluster(operator.home()).state().nodes())
                .filteredOn(node -> !node.up())
                .extracting(LocalCluster.NodeState::id)
                .containsExactly(id);
    }

    @Test
    void withTwoKilledIssuingFailsNamingThemOcspGoesOnAndAllRecovers(Operator operator) {
        Path leaf = issue(operator);
        Cluster cluster = operator.cluster();
        cluster.kill(2);
        cluster.kill(4);
        assertThat(operator.run("issue --ca faults --csr", request).refused()).contains("no quorum", "node 2, node 4");
        CaApi.IssueOrder order = new CaApi.IssueOrder(
                Text.decode(DurableFiles.readBytes(request, 1 << 20)), Optional.empty(), Optional.empty());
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
        cluster.up();
        Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        assertThat(Tool.openssl()
                        .run("verify -crl_check -CAfile", root, "-CRLfile", operator.save("crl --ca faults"), leaf)
                        .all())
                .contains("revoked");
    }

    @Test
    void aFrozenNodeIsPassedOver(Operator operator) {
        issue(operator);
        operator.cluster().pause(3);
        try {
            Tool.openssl().run("verify -CAfile", root, issue(operator)).ok();
        } finally {
            operator.cluster().resume(3);
        }
    }

    @Test
    void killingEverythingLosesNoKeyAndNoCertificateAndANodeLearnsThePolicyItMissed(Operator operator) {
        Cluster cluster = operator.cluster();
        cluster.kill(4);
        assertThat(operator.run("policy set faults --in", operator.save("policy show faults"))
                        .ok())
                .contains("[1, 2, 3]");
        String serial = Operator.serialOf(issue(operator));
        cluster.kill(Cluster.SERVICE);
        IntStream.rangeClosed(1, 3).forEach(id -> cluster.kill(id));
        assertThat(operator.run("cert list --ca faults").refused()).contains("coseal cluster up");
        cluster.up();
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
