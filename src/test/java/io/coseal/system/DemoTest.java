package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.statement.NodeEntry;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    @Test
    @Tag("slow")
    void theReleaseArchiveRunsTheDemoAndLeavesNoProcess(@TempDir Path unpacked, @TempDir Path folder) {
        Tool.named("tar")
                .run("--strip-components=1 -xzf", Release.archive(), "-C", unpacked)
                .ok();
        assertThat(unpacked.resolve("plugin/coseal-plugin.jar")).exists();
        assertThat(new Tool(List.of(unpacked.resolve("bin/coseal").toString()))
                        .run("demo --dir", folder)
                        .ok())
                .contains("Killing node 1", folder.toString());
        Tool.openssl()
                .run(
                        "verify -CAfile",
                        folder.resolve("root.pem"),
                        folder.resolve("first.pem"),
                        folder.resolve("second.pem"))
                .ok();
        LocalCluster.State state = new LocalCluster(new HomeFolder(folder)).state();
        assertThat(state.service().pid()).isEmpty();
        assertThat(state.nodes()).allMatch(node -> node.pid().isEmpty());
    }

    @Test
    void theComposeFileIsValidAndFitsWhatClusterInitWrites(@TempDir Path folder) {
        HomeFolder home = new HomeFolder(folder);
        new Operator(home)
                .run("cluster init --compose --database jdbc:postgresql://postgres/coseal?user=coseal&password=p")
                .ok();
        String json = Tool.named("env")
                .run(
                        "COSEAL_USER=1:1 POSTGRES_PASSWORD=p",
                        "COSEAL_HOME=" + folder,
                        Tool.compose().command().get(0),
                        "-f",
                        Release.ROOT.resolve("docker/compose.yaml"),
                        "config",
                        "--format",
                        "json")
                .ok();
        JsonObject services = JsonParser.parseString(json).getAsJsonObject().getAsJsonObject("services");
        List<String> hosts = home.roster().nodes().stream().map(NodeEntry::host).toList();
        assertThat(services.keySet()).hasSize(6).containsAll(hosts);
        for (String name : Stream.concat(hosts.stream(), Stream.of("service")).toList()) {
            JsonObject build = services.getAsJsonObject(name).getAsJsonObject("build");
            assertThat(Path.of(build.get("context").getAsString())).isEqualTo(Release.folder());
            assertThat(Release.folder()
                            .resolve(build.get("dockerfile").getAsString())
                            .normalize())
                    .exists();
            assertThat(services.getAsJsonObject(name).getAsJsonArray("volumes"))
                    .isNotEmpty()
                    .allSatisfy(volume -> assertThat(Path.of(
                                    volume.getAsJsonObject().get("source").getAsString()))
                            .exists());
        }
    }
}
