package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Prerequisites;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One session of python-pkcs11, which stays open between questions. */
final class Pkcs11Client implements AutoCloseable {
    private final Process process;
    private final PrintWriter questions;
    private final BufferedReader answers;

    Pkcs11Client(Path settings, String module, String pin) throws IOException {
        process = tool(settings)
                .builder(module, pin)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        questions = new PrintWriter(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    static Tool tool(Path settings) {
        Path python = Tool.CACHE.resolve("python/bin/python");
        Prerequisites.require(Files.isExecutable(python), "python-pkcs11 is not installed. .ci/run installs it.");
        Path script = Release.ROOT.resolve("src/test/python/pkcs11_client.py");
        return new Tool(List.of(python.toString(), script.toString())).with("COSEAL_PKCS11", settings);
    }

    String ask(Object... words) {
        questions.println(Stream.of(words).map(Object::toString).collect(joining(" ")));
        return answers.lines().findFirst().orElseThrow();
    }

    @Override
    public void close() {
        questions.close();
        assertThat(process.onExit().join().exitValue()).isZero();
    }
}
