package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** The shortest way back, for a local cluster with one administrator. */
@Tag("slow")
class LostServiceTest {
    @Test
    void oneCommandReplacesADeletedServiceAndLosesNothing(@TempDir Path folder) throws IOException {
        Operator operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --nodes 3").ok();
        try {
            operator.run("cluster up").ok();
            operator.createCa("root", "--alg", "ML-DSA-44");
            String serial =
                    Operator.serialOf(operator.save("issue --ca root --csr", operator.request("/CN=www.example.com")));
            operator.run("revoke --ca root --serial", serial).ok();
            Cluster.daemon(operator.home(), Cluster.SERVICE).kill();
            FileSystemUtils.deleteRecursively(operator.home().service().path());

            assertThat(operator.run("service recover").ok()).contains("1 CA(s)", "1 revocation(s)");
            assertThat(Tool.openssl()
                            .run("crl -noout -text -in", operator.save("crl --ca root"))
                            .ok())
                    .containsIgnoringCase(serial);
            operator.run("audit verify").ok();
        } finally {
            operator.run("cluster down");
        }
    }
}
