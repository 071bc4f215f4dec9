package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.statement.Helper;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kao's P1 and a large majority set, with real processes. */
@Tag("slow")
class CombinerModelTest {
    @Test
    void aCheaterIsNamedAndSigningGoesOnWithoutIt(@TempDir Path folder) {
        Operator operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 4 --combiner").ok();
        Cluster cluster = new Processes(operator.home());
        try {
            cluster.up();
            assertThat(operator.run("key create k --trust combiner --threshold 3")
                            .refused())
                    .contains("can compute this key");
            Path root = operator.createCa(
                    "root", "--trust", "combiner", "--threshold", "3", "--accept-combiner-can-compute-key");
            Path request = operator.request("/CN=www.example.com");
            Runnable issue = () -> Tool.openssl()
                    .run("verify -check_ss_sig -CAfile", root, operator.save("issue --ca root --csr", request))
                    .ok();
            issue.run();
            assertThat(operator.run("key reshare root --trust majority").refused())
                    .contains("moves only between");
            operator.run("key refresh root").ok();

            cluster.kill(2);
            Cheater.shiftShare(operator.home().node(2), "root");
            cluster.up();
            issue.run();
            assertThat(operator.run("cluster status").ok().lines().filter(line -> line.contains("NAMED")))
                    .singleElement()
                    .asString()
                    .startsWith("node 2")
                    .contains("[1, 3]");

            new LocalCluster(operator.home()).helper(Helper.COMBINER).kill();
            assertThat(operator.run("issue --ca root --csr", request).refused()).contains("the combiner");
            cluster.up();
            issue.run();
            operator.run("audit verify").ok();
        } finally {
            cluster.down();
        }
    }

    @Test
    void nineNodesOfAMajoritySignTogether(@TempDir Path folder) {
        Operator operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 9").ok();
        Cluster cluster = new Processes(operator.home());
        try {
            cluster.up();
            Path root = operator.createCa("root", "--tolerate", "4", "--alg", "ML-DSA-44");
            Tool.openssl().run("verify -check_ss_sig -CAfile", root, root).ok();
        } finally {
            cluster.down();
        }
    }
}
