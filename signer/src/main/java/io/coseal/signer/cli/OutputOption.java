package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that sends a result to a file. */
final class OutputOption {
    @Option(names = "--out", paramLabel = "FILE", description = "Write the result here, not to standard output.")
    private @Nullable Path file;

    /** Call this before the work, so that a result is never made with nowhere to go. */
    void requireWritable() {
        if (file != null) {
            requireWritable(file);
        }
    }

    boolean isToFile() {
        return file != null;
    }

    boolean isTo(Path other) {
        return file != null
                && file.toAbsolutePath()
                        .normalize()
                        .equals(other.toAbsolutePath().normalize());
    }

    static void requireWritable(Path file) {
        Path target = file.toAbsolutePath();
        Path folder = requireNonNullElse(target.getParent(), target);
        if (Files.isDirectory(target)
                || !Files.isDirectory(folder)
                || !Files.isWritable(Files.exists(target) ? target : folder)) {
            throw Problem.INVALID.because(
                    "cannot write " + file + ". Name a file in a folder that exists, and that you may write to.");
        }
    }

    void write(Console console, String text) {
        if (file == null) {
            console.out().print(text);
            console.out().flush();
        } else {
            write(file, text.getBytes(UTF_8));
        }
    }

    static void requireApart(Path in, Path out) {
        try {
            if (Files.isRegularFile(in) && Files.exists(out) && Files.isSameFile(in, out)) {
                throw Problem.INVALID.because("--out would overwrite " + in + ". Name another file.");
            }
        } catch (IOException e) {
            throw DurableFiles.failure("read", in, e);
        }
    }

    static void write(Path file, byte[] bytes) {
        try {
            Files.write(file, bytes);
        } catch (IOException e) {
            throw DurableFiles.failure("write", file, e);
        }
    }
}
