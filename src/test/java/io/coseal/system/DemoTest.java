package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.Home;
import io.coseal.signer.cluster.LocalCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DemoTest {
    @Test
    void thePackagedCommandRunsTheDemoAndLeavesNoProcess(@TempDir Path folder) {
        Path jar = Path.of(System.getProperty("coseal.root"), "signer/target/coseal.jar");
        assertThat(Tool.java().run("-jar", jar, "demo", "--dir", folder).ok())
                .contains("Killing node 1", folder.toString());
        Tool.openssl()
                .run(
                        "verify -CAfile",
                        folder.resolve("root.pem"),
                        folder.resolve("first.pem"),
                        folder.resolve("second.pem"))
                .ok();
        LocalCluster.State state = new LocalCluster(new Home(folder)).state();
        assertThat(state.service().pid()).isEmpty();
        assertThat(state.nodes()).allMatch(node -> node.pid().isEmpty());
    }
}
