package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where one run of the command finds its home, and where it writes. */
public record Console(HomeFolder home, PrintWriter out, PrintWriter err) {
    static Console system() {
        Path home = Optional.ofNullable(System.getenv("COSEAL_HOME"))
                .filter(path -> !path.isBlank())
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".coseal"));
        return new Console(
                new HomeFolder(home),
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, UTF_8));
    }

    void progress(String message) {
        err.println(message);
    }

    /** Only the whole word counts. */
    boolean confirms(String question) {
        err.print(question);
        err.flush();
        try {
            return "yes"
                    .equalsIgnoreCase(requireNonNullElse(
                                    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "")
                            .strip());
        } catch (IOException e) {
            return false;
        }
    }

    CaClient cas() {
        return new CaClient(home.client());
    }

    void table(List<String> heads, Stream<List<Object>> rows) {
        List<List<String>> lines = Stream.concat(
                        Stream.of(heads),
                        rows.map(row -> row.stream()
                                .map(cell -> Text.printable(cell.toString()))
                                .toList()))
                .toList();
        String format = IntStream.range(0, heads.size())
                .mapToObj(column -> "%-"
                        + lines.stream()
                                .mapToInt(line -> line.get(column).length())
                                .max()
                                .orElseThrow() + "s")
                .collect(joining("  "));
        lines.forEach(line -> out.println(format.formatted(line.toArray()).stripTrailing()));
    }

    /** From a file, or else from the terminal. Never from the command line, which other users can read. */
    static Passphrase passphrase(Optional<Path> file, String prompt, String ifNone) {
        return file.map(Passphrase::read)
                .or(() -> Optional.ofNullable(System.console())
                        .map(terminal -> terminal.readPassword("%s: ", prompt))
                        .map(Passphrase::wrap))
                .orElseThrow(() -> Problem.INVALID.because(ifNone));
    }

    static Passphrase passphrase(Optional<Path> file, String ofWhat) {
        return passphrase(
                file, "Passphrase of " + ofWhat, ofWhat + " is locked. Give its passphrase with --passphrase-file.");
    }

    /** Reads a file, or standard input for "-", and names it in any complaint about what it holds. */
    static <T> T read(Path file, int limit, Function<byte[], T> parser) {
        return parse(file, DurableFiles.readBytes(source(file), limit), parser);
    }

    /** The same, and wipes the file's bytes afterwards. */
    static <T> T readSecret(Path file, int limit, Function<byte[], T> parser) {
        try (Secret contents = DurableFiles.readSecret(source(file), limit)) {
            return parse(file, contents.bytes(), parser);
        }
    }

    private static Path source(Path file) {
        return file.toString().equals("-") ? Path.of("/dev/stdin") : file;
    }

    private static <T> T parse(Path file, byte[] bytes, Function<byte[], T> parser) {
        try {
            return parser.apply(bytes);
        } catch (CosealException e) {
            throw e.in(file);
        }
    }
}
