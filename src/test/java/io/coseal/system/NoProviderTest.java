package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Keys whose nodes make their own preprocessing, on three real processes and no provider. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NoProviderTest {
    private static Operator operator;
    private static Cluster cluster;
    private static Path request;
    private static Path root;

    @BeforeAll
    static void start(@TempDir Path folder) {
        operator = new Operator(new HomeFolder(folder.resolve("operator")));
        operator.run("cluster init --nodes 3").ok();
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
    void eachPairIssuesBeforeAndAfterARefreshAndOneNodeAloneDoesNot() {
        Result created = operator.run("ca init root --subject CN=Root --trust threshold");
        created.ok();
        assertThat(created.err()).containsPattern("are making preprocessing for key root: [\\d,]+ MB sent");
        assertThat(operator.run("key list").ok())
                .contains("any 2 of 3 nodes sign; safe against 1 compromised node, with no provider");
        root = operator.save("ca cert root");

        issueWithEachPair();
        operator.run("key refresh root").ok();
        issueWithEachPair();

        cluster.kill(1);
        cluster.kill(3);
        assertThat(operator.run("issue --ca root --csr", request).refused())
                .contains("no quorum: key root needs 2 of its 3 nodes", "Start them");
        cluster.up();
        operator.run("audit verify").ok();
    }

    @Test
    @Order(2)
    void theFirstReleasesCommandStillListsWhatItKnows() {
        operator.run("key create plain --purpose raw --alg ML-DSA-44").ok();
        Tool released = FirstRelease.find().command(operator.home());

        assertThat(released.run("key list").ok()).contains("plain").doesNotContain("root");
        assertThat(released.run("approval list --all").ok()).contains("plain");
        assertThat(released.run("audit verify").all()).contains("Checked").doesNotContain("cannot be read");
    }

    @Test
    @Order(3)
    void theKeyMovesToAMajorityAndBack() {
        assertThat(operator.run("key reshare root --trust majority").ok()).contains("any 3 of 3");
        issue();
        assertThat(operator.run("key reshare root --trust threshold --nodes 2,3")
                        .ok())
                .contains("any 2 of 2", "no provider");
        issue();
    }

    @Test
    @Order(4)
    void anImportedStrictKeySignsAsOpenSslDoes() {
        Path key = operator.newFile();
        Tool.openssl().run("genpkey -algorithm ML-DSA-44 -out", key).ok();
        operator.run("key import strict --purpose raw --mode strict --trust threshold --in", key)
                .ok();
        Path message = operator.file(new byte[100]);
        Path ours = operator.newFile();
        Path theirs = operator.newFile();

        operator.run("sign --key strict --deterministic --in", message, "--out", ours)
                .ok();

        Tool.openssl()
                .run("pkeyutl -sign -rawin -pkeyopt deterministic:1 -inkey", key, "-in", message, "-out", theirs)
                .ok();
        assertThat(ours).hasSameBinaryContentAs(theirs);
    }

    @Test
    @Order(5)
    void anOfflineRootNeedsNoProvider() {
        CustodianGroup people = CustodianGroup.join(operator, List.of("ann", "bob", "cy"));
        cluster.up();
        String init = "ca init offline --subject CN=Offline --alg ML-DSA-44 --trust custodian --no-wait";

        String creation = people.ask(init);
        assertThat(people.answer("ann", creation).ok()).contains("one of those nodes is honest, with no provider");
        people.answerAll(creation, "bob", "cy");
        people.answerAll(creation, "ann", "bob", "cy");
        people.answerAll(people.ask(init), "ann", "cy");

        Path certificate = operator.save("ca cert offline");
        Tool.openssl()
                .run("verify -check_ss_sig -CAfile", certificate, certificate)
                .ok();
    }

    private static void issueWithEachPair() {
        for (int down = 1; down <= 3; down++) {
            cluster.kill(down);
            issue();
            cluster.up();
        }
    }

    private static void issue() {
        Tool.openssl()
                .run("verify -check_ss_sig -CAfile", root, operator.save("issue --ca root --csr", request))
                .ok();
    }
}
