package io.coseal.system;

import static java.util.stream.Collectors.joining;

import io.coseal.core.Prerequisites;
import io.coseal.signer.cluster.HomeFolder;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command and the plugin as they were first released. */
record FirstRelease(Path folder) {
    static FirstRelease find() {
        Path folder = Tool.CACHE.resolve("release-f88b1eb");
        Prerequisites.require(
                Files.isDirectory(folder), "The first release is not in " + folder + ". .ci/build-release builds it.");
        return new FirstRelease(folder);
    }

    Tool command(HomeFolder home) {
        return new Tool(List.of(
                "env",
                "COSEAL_HOME=" + home.path(),
                Tool.java().command().get(0),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                folder.resolve("coseal.jar").toString()));
    }

    /** Runs {@link HostCa} on the plugin's jar. */
    Result host(Path settings, String pin, String alias, Path out) {
        String classPath = Stream.of(
                        Stream.of(
                                folder.resolve("coseal-plugin.jar"),
                                Release.ROOT.resolve("ca-plugin/ejbca-api/target/classes"),
                                Release.ROOT.resolve("src/test/target/test-classes")),
                        Stream.of(folder.resolve("lib").toFile().listFiles((any, name) -> name.startsWith("bc"))))
                .flatMap(paths -> paths.map(Object::toString))
                .collect(joining(File.pathSeparator));
        return Tool.java()
                .run("-XX:TieredStopAtLevel=1 -cp", classPath, HostCa.class.getName(), settings, pin, alias, out);
    }
}
