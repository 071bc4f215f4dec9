package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "bounded cost". The nodes run in a JVM of their own, which ends at once if it runs out of memory. */
class CallFuzzTest {
    /** For all six nodes and the provider together. One node in production has twice as much. */
    private static final String HEAP = "-Xmx256m";

    private static final int ROUNDS = 12;

    @TempDir
    Path folder;

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyCallIsAnsweredOrRefusedAndTheNodesRestart(int seed) throws IOException, InterruptedException {
        Path log = folder.resolve("fuzzer.log");
        Process fuzzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        HEAP,
                        "-XX:+UseSerialGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CallFuzzer.class.getName(),
                        folder.toString(),
                        "" + seed,
                        "" + ROUNDS)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();

        assertThat(fuzzer.waitFor()).as(Files.readString(log)).isZero();
    }
}
