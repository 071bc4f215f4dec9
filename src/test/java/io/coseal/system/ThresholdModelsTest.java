package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Helper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each paper's system, as docs/trust.md sets it up, with real processes. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ThresholdModelsTest {
    private static Operator operator;
    private static Cluster cluster;
    private static Path request;

    @BeforeAll
    static void start(@TempDir Path folder) {
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 5 --provider").ok();
        cluster = new Processes(operator.home());
        cluster.up();
        request = operator.request("/CN=www.example.com");
    }

    @AfterAll
    static void stop() {
        cluster.down();
    }

    @Test
    @Order(1)
    void twoOfThreeSignsWithEachNodeDownAndAfterARefresh() {
        assertThat(operator.run("key create tang --trust threshold --threshold 2 --nodes 1,2,3")
                        .ok())
                .contains("any 2 of 3 nodes sign; safe against 1 compromised node", "provider");
        Path root = operator.createCa("tang", "--key", "tang");
        for (int id = 1; id <= 3; id++) {
            cluster.kill(id);
            issue("tang", root);
            cluster.up();
        }
        operator.run("key refresh tang").ok();
        issue("tang", root);
    }

    @Test
    @Order(2)
    void kaosThreeOfFiveSignsWithTwoDownAndMovesBetweenTheEngines() {
        Path root = operator.createCa("kao", "--trust", "threshold", "--threshold", "3");
        cluster.kill(1);
        cluster.kill(4);
        issue("kao", root);
        cluster.up();
        assertThat(operator.run("key reshare kao --trust majority").ok()).doesNotContain("provider");
        issue("kao", root);
        assertThat(operator.run("key reshare kao --trust threshold --threshold 2 --nodes 4,5")
                        .ok())
                .contains("Any one node can destroy the key");
        issue("kao", root);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,2", "1,2,3,4,5"})
    @Order(3)
    void shieldsServersAllSignStrictly(String nodes) {
        int count = nodes.split(",").length;
        operator.run("key create shield" + count + " --mode strict --alg ML-DSA-44 --trust threshold --threshold "
                        + count + " --nodes " + nodes)
                .ok();
        issue("shield" + count, operator.createCa("shield" + count, "--key", "shield" + count));
    }

    @Test
    @Order(4)
    void theProviderGarblesOnceEverySignerAsksAndTheBytesStayTheSame() throws IOException {
        operator.run("key create far --purpose raw --mode strict --trust threshold --threshold 3 --nodes 1,2,3")
                .ok();
        Path message = operator.file(new byte[100]);
        Path shared = operator.newFile();
        operator.run("sign --key far --deterministic --in", message, "--out", shared)
                .ok();

        Path log = operator.home().node(3).path().resolve("node.log");
        askForGarbling(1);
        operator.run("sign --key far --in", message, "--out", operator.newFile())
                .ok();
        assertThat(log).content().doesNotContain("garbled evaluation");

        askForGarbling(2);
        askForGarbling(3);
        Path garbled = operator.newFile();
        operator.run("sign --key far --deterministic --in", message, "--out", garbled)
                .ok();
        assertThat(garbled).hasSameBinaryContentAs(shared);
        assertThat(log).content().contains("garbled evaluation");
    }

    @Test
    @Order(4)
    void duolithiumsServerSeesOnlyMuOnAnImportedKey() throws IOException {
        Path key = operator.newFile();
        Tool.openssl().run("genpkey -algorithm ML-DSA-65 -out", key).ok();
        operator.run("key import duo --purpose raw --trust threshold --threshold 2 --nodes 1,2 --in", key)
                .ok();
        Path message = operator.file("for the client's eyes".getBytes(UTF_8));
        Path signature = operator.newFile();
        operator.run("sign --key duo --in", message, "--out", signature).ok();
        Tool.openssl()
                .run("pkeyutl -verify -rawin -inkey", key, "-in", message, "-sigfile", signature)
                .ok();
        assertThat(Files.readString(operator.home().node(2).path().resolve("audit/audit.log")))
                .doesNotContain(Bytes.digestOf(Files.readAllBytes(message)).toString());
        operator.run("audit verify").ok();
    }

    @Test
    @Order(5)
    void withTheProviderDownIssuingFailsWithThatCauseAndThenRecovers() {
        Path root = operator.save("ca cert tang");
        issue("tang", root);
        new LocalCluster(operator.home()).helper(Helper.PROVIDER).kill();
        Result failure = Stream.generate(() -> operator.run("issue --ca tang --csr", request))
                .limit(9)
                .filter(result -> result.status() != 0)
                .findFirst()
                .orElseThrow();
        assertThat(failure.refused()).contains("the provider is down");
        assertThat(operator.fetch("/health").statusCode()).isEqualTo(503);
        cluster.up();
        issue("tang", root);
    }

    @Test
    @Order(6)
    void aKeyLeavesAProviderThatIsDownAndReturnsToIt() {
        Path root = operator.save("ca cert tang");
        new LocalCluster(operator.home()).helper(Helper.PROVIDER).kill();

        assertThat(operator.run("key reshare tang --preprocessing nodes").ok())
                .contains("any 2 of 3", "with no provider");
        issue("tang", root);
        cluster.up();
        assertThat(operator.run("key reshare tang --trust threshold --nodes 1,2,4")
                        .ok())
                .contains("with no provider");
        assertThat(operator.run("key reshare tang --preprocessing provider").ok())
                .contains("while the provider is honest");
        issue("tang", root);
    }

    private static void askForGarbling(int node) throws IOException {
        Path settings = operator.home().node(node).settingsFile();
        cluster.kill(node);
        Files.writeString(settings, Files.readString(settings).replaceFirst("\\{", "{\"evaluation\": \"garbled\","));
        cluster.up();
    }

    private static void issue(String ca, Path root) {
        Tool.openssl()
                .run("verify -check_ss_sig -CAfile", root, operator.save("issue --ca " + ca + " --csr", request))
                .ok();
    }
}
