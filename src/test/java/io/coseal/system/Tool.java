package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A program that we did not write. */
record Tool(List<String> command) {
    static final Path CACHE = Path.of(System.getProperty("user.home"), ".cache", "coseal");

    private static Optional<Tool> openssl = Optional.empty();

    /** 4.0.0 to 4.0.2 take a link certificate for a self-signed one. */
    static synchronized Tool openssl() {
        openssl = openssl.or(() -> candidates("openssl", CACHE.resolve("openssl/bin"))
                .filter(tool -> tool.run("list", "-signature-algorithms").out().contains("ML-DSA"))
                .filter(tool -> !tool.run("version").out().matches("(?s)OpenSSL 4\\.0\\.[0-2] .*"))
                .findFirst());
        Prerequisites.require(
                openssl.isPresent(),
                "OpenSSL 3.5 or later, other than 4.0.0 to 4.0.2, is not on the PATH. .ci/run installs it.");
        return openssl.get();
    }

    static Tool compose() {
        return named("docker-compose", CACHE.resolve("compose/bin"));
    }

    static Tool java() {
        return new Tool(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    }

    /** From a JDK that knows ML-DSA. */
    static Tool ofLaterJdk(String name) {
        Optional<Path> found = Stream.ofNullable(new File("/usr/lib/jvm").listFiles())
                .flatMap(Stream::of)
                .map(File::toPath)
                .filter(home -> home.getFileName().toString().matches(".*-(2[5-9]|[3-9]\\d)\\b.*"))
                .findFirst()
                .or(() -> Optional.of(CACHE.resolve("jdk")))
                .map(home -> home.resolve("bin").resolve(name))
                .filter(Files::isExecutable);
        Prerequisites.require(found.isPresent(), "there is no JDK 25 or later. .ci/run installs one.");
        return new Tool(List.of(found.get().toString()));
    }

    static Tool pkilint(String linter) {
        return named(linter, CACHE.resolve("pkilint/bin"));
    }

    static Tool named(String name, Path... usualFolders) {
        Optional<Tool> found = candidates(name, usualFolders).findFirst();
        Prerequisites.require(found.isPresent(), name + " is not on the PATH. .ci/run installs it.");
        return found.get();
    }

    Tool with(String variable, Object value) {
        return new Tool(Stream.concat(Stream.of("env", variable + "=" + value), command.stream())
                .toList());
    }

    Result run(Object... arguments) {
        try {
            Path errors = Files.createTempFile("coseal-test", ".err");
            Process process = builder(arguments).redirectError(errors.toFile()).start();
            process.getOutputStream().close();
            String out = new String(process.getInputStream().readAllBytes(), UTF_8);
            Result result =
                    new Result(process.onExit().join().exitValue(), out, new String(Files.readAllBytes(errors), UTF_8));
            Files.delete(errors);
            return result;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ProcessBuilder builder(Object... arguments) {
        return new ProcessBuilder(
                Stream.concat(command.stream(), words(arguments)).toList());
    }

    /** Splits a first argument that is text at its spaces, so that a command reads as it is typed. */
    static Stream<String> words(Object... arguments) {
        return IntStream.range(0, arguments.length)
                .boxed()
                .flatMap(i -> i == 0 && arguments[0] instanceof String line
                        ? Stream.of(line.split(" "))
                        : Stream.of(arguments[i].toString()));
    }

    private static Stream<Tool> candidates(String name, Path... usualFolders) {
        return Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator))
                                .map(Path::of),
                        Stream.of(usualFolders))
                .map(folder -> folder.resolve(name))
                .filter(Files::isExecutable)
                .map(file -> new Tool(List.of(file.toString())));
    }
}
