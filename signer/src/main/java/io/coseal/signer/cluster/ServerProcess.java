package io.coseal.signer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import java.io.File;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A node or a service as a process of its own, which outlives the command that starts it.
 *
 * @param role the command that runs it
 */
public record ServerProcess(String name, String role, Path folder, String heap) {
    private static final String MAIN_CLASS = "io.coseal.signer.cli.Coseal";
    private static final Duration GRACE = Duration.ofSeconds(45);
    private static final Duration POLL = Duration.ofMillis(50);

    public static ServerProcess node(int id, NodeFolder folder) {
        return new ServerProcess("node " + id, "node", folder.path(), "1g");
    }

    public static ServerProcess service(ServiceFolder folder) {
        return new ServerProcess("the service", "service", folder.path(), "768m");
    }

    public Optional<Long> pid() {
        return FolderLock.holder(folder);
    }

    public Process start() {
        List<String> command = new ArrayList<>();
        // In a session of its own, so that Ctrl-C in the terminal does not reach it.
        Stream.of("/usr/bin/setsid", "/bin/setsid")
                .filter(tool -> Files.isExecutable(Path.of(tool)))
                .findFirst()
                .ifPresent(command::add);
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, 0))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-Xmx" + heap, "-Xmn128m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));
        command.addAll(List.of("-XX:MaxInlineLevel=5", "-XX:InlineSmallCode=1000", "-XX:+OptimizeFill"));
        command.addAll(List.of("-cp", classPath, MAIN_CLASS, role, "run", "--dir", folder.toString()));
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
                    .start();
            process.getOutputStream().close();
            return process;
        } catch (IOException e) {
            throw Problem.INTERNAL.because("cannot start " + name + ": " + e.getMessage(), e);
        }
    }

    void askToStop() {
        handle().ifPresent(ProcessHandle::destroy);
    }

    public void kill() {
        handle().ifPresent(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    /** Kills it if it takes too long. */
    void awaitExit() {
        Deadline end = Deadline.after(GRACE);
        while (pid().isPresent()) {
            if (end.hasPassed() && !handle().map(ProcessHandle::destroyForcibly).orElse(false)) {
                throw Problem.INTERNAL.because("cannot stop " + name + ", which runs in " + folder);
            }
            Pause.of(POLL);
        }
    }

    public Path log() {
        return folder.resolve(role + ".log");
    }

    String lastWords() {
        try (FileChannel file = FileChannel.open(log())) {
            file.position(Math.max(0, file.size() - 2000));
            String tail = new String(Channels.newInputStream(file).readAllBytes(), UTF_8);
            String last = tail.strip().lines().reduce("", (earlier, later) -> later);
            return Text.printable(last.replaceFirst("^error: ", ""));
        } catch (IOException e) {
            throw DurableFiles.failure("read", log(), e);
        }
    }

    private Optional<ProcessHandle> handle() {
        return pid().flatMap(ProcessHandle::of);
    }
}
