package io.coseal.node.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Founding;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuditLogTest {
    private static final Founding CLUSTER = Founding.of(3);

    @TempDir
    Path folder;

    private AuditLog log;

    @BeforeEach
    void writeFiveEntries() {
        log = open();
        IntStream.rangeClosed(1, 5)
                .forEach(i -> log.append(new AuditEvent.Refused("key", "reason " + i + "\nforged line")));
    }

    @Test
    void anUntouchedLogVerifiesAcrossARestartAndHalfALine() throws IOException {
        Files.writeString(folder.resolve("audit.log"), "{\"version\":1,\"ind", StandardOpenOption.APPEND);
        log = open();
        log.append(new AuditEvent.Refused("key", "later"));
        List<AuditEntry> read = new ArrayList<>();
        assertThat(LogCheck.run(1, checkpoint(), log::read, read::add)).isEmpty();
        assertThat(read).extracting(AuditEntry::index).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void anEditIsFound(int line) throws IOException {
        assertThat(findingsAfter(lines -> lines.set(line, lines.get(line).replace("reason ", "reason 9"))))
                .singleElement()
                .asString()
                .contains("entry " + (line + 1), "edited");
    }

    @Test
    void anEntryThatDoesNotFitOnTheDiskFailsAndIsNotCounted() throws IOException {
        Path full = Path.of("/dev/full");
        Assumptions.assumeTrue(Files.exists(full), "This system has no /dev/full.");
        Path file = folder.resolve("audit.log");
        Path kept = Files.move(file, folder.resolve("kept"));
        Files.createSymbolicLink(file, full);

        assertThatThrownBy(() -> log.append(new AuditEvent.Refused("key", "lost")))
                .hasMessageContaining("audit.log");
        Files.move(kept, file, StandardCopyOption.REPLACE_EXISTING);
        log.append(new AuditEvent.Refused("key", "later"));
        assertThat(findingsAfter(lines -> assertThat(lines).hasSize(6))).isEmpty();
    }

    @Test
    void aLogThatCannotBeReadIsAnErrorAndNotEmpty() throws IOException {
        Files.delete(folder.resolve("audit.log"));
        Files.createDirectory(folder.resolve("audit.log"));

        assertThatThrownBy(() -> log.read(0)).hasMessageContaining("audit.log");
        assertThatThrownBy(this::open).hasMessageContaining("audit.log");
    }

    @Test
    void nothingLiesPastTheEnd() {
        assertThat(log.read(Long.MAX_VALUE)).isEqualTo(Bytes.EMPTY);
    }

    @Test
    void aRemovalIsFound() throws IOException {
        assertThat(findingsAfter(lines -> lines.remove(1))).containsExactly("node 1: entries 2 to 2 were removed");
    }

    @Test
    void aCutIsFoundAndStaysVisibleAfterARestart() throws IOException {
        assertThat(findingsAfter(lines -> lines.subList(3, 5).clear()))
                .singleElement()
                .asString()
                .contains("cut off after entry 3");
        log.append(new AuditEvent.Refused("key", "later"));
        assertThat(findingsAfter(lines -> {})).containsExactly("node 1: entries 4 to 5 were removed");
    }

    @Test
    void aSigningThatOneNodeHasForgottenIsFoundByTheOthers() {
        List<Integer> signers = List.of(1, 2, 3);
        LogComparison comparison = new LogComparison();
        for (int node : List.of(1, 3)) {
            comparison.add(
                    node,
                    entry(new AuditEvent.Releasing(
                            "key", signers, Bytes.random(0), "service", "Crl", Optional.empty(), List.of())),
                    true);
            comparison.add(node, entry(new AuditEvent.Completed("key", signers, Bytes.EMPTY)), true);
        }
        assertThat(comparison.findings(Set.of(1, 3))).isEmpty();
        assertThat(comparison.findings(Set.of(1, 2, 3)))
                .singleElement()
                .asString()
                .startsWith("node 2: its log lacks");
    }

    private static AuditEntry entry(AuditEvent event) {
        return new AuditEntry(1, Bytes.EMPTY, Instant.EPOCH, event);
    }

    private List<String> findingsAfter(Consumer<List<String>> tampering) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(folder.resolve("audit.log")));
        tampering.accept(lines);
        Files.write(folder.resolve("audit.log"), lines);
        log = open();
        return LogCheck.run(1, checkpoint(), log::read, entry -> {});
    }

    private Statement.Checkpoint checkpoint() {
        return log.checkpoint(Bytes.EMPTY).unverified(Statement.Checkpoint.class);
    }

    private AuditLog open() {
        return new AuditLog(folder, CLUSTER.localIdentity(1), Clock.systemUTC());
    }
}
