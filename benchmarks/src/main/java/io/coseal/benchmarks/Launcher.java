package io.coseal.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import io.coseal.mpc.bench.BenchResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The checkout's own command, run as a user runs it. */
record Launcher(Path checkout, Optional<Path> home) {
    /** Gives what it prints. */
    String run(String words) {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(checkout.resolve("coseal").toString()), Stream.of(words.split(" +")))
                                .toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        home.ifPresent(path -> builder.environment().put("COSEAL_HOME", path.toString()));
        try {
            Process process = builder.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("'coseal " + words + "' failed");
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    BenchResult bench(String options) {
        return new Gson().fromJson(run("bench --json " + options), BenchResult.class);
    }
}
