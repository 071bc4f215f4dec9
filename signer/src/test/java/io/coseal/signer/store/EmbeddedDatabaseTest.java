package io.coseal.signer.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.support.JdbcUtils;

class EmbeddedDatabaseTest {
    private static final Path RELEASED =
            Path.of(System.getProperty("coseal.root"), "src/test/fixtures/v1/cluster/service/records.mv.db");

    /** What a crash can leave in the folder, in the order of the steps. */
    enum Crash {
        BEFORE_THE_COPY,
        AT_THE_FIRST_BYTE,
        IN_THE_COPY,
        AFTER_THE_COPY,
        AFTER_SETTING_H2_ASIDE,
        BEFORE_THE_NEXT_SCHEMA
    }

    @TempDir
    private Path folder;

    @ParameterizedTest
    @EnumSource
    void theFirstReleasesDatabaseMigratesWholeAfterACrash(Crash crash) throws IOException {
        Files.copy(RELEASED, folder.resolve(EmbeddedDatabase.H2));
        Path staged = folder.resolve(EmbeddedDatabase.STAGED);
        if (crash != Crash.BEFORE_THE_COPY) {
            EmbeddedDatabase.stage(folder);
        }
        if (crash == Crash.AT_THE_FIRST_BYTE || crash == Crash.IN_THE_COPY) {
            byte[] whole = Files.readAllBytes(staged);
            Files.write(staged, Arrays.copyOf(whole, crash == Crash.IN_THE_COPY ? whole.length / 2 : 0));
            Files.write(Path.of(staged + "-journal"), Arrays.copyOf(whole, 1000));
        }
        if (crash.compareTo(Crash.AFTER_SETTING_H2_ASIDE) >= 0) {
            Files.move(folder.resolve(EmbeddedDatabase.H2), folder.resolve(EmbeddedDatabase.H2_SET_ASIDE));
        }
        if (crash == Crash.BEFORE_THE_NEXT_SCHEMA) {
            Files.move(staged, folder.resolve(EmbeddedDatabase.FILE));
        }

        try (Database migrated = EmbeddedDatabase.open(folder);
                Database old = released()) {
            for (String table : List.of("signing_key", "proposal", "certificate", "sitting")) {
                List<List<String>> before = rows(old, "* FROM " + table);
                assertThat(rows(migrated, "* FROM " + table))
                        .map(row -> row.subList(0, before.get(0).size()))
                        .isEqualTo(before);
            }
            assertThat(
                            rows(
                                    migrated,
                                    "name, key_name, charter, installation, chain, revision, CAST(last_crl_number AS INTEGER), responder FROM ca JOIN ca_generation ON ca = name"))
                    .isEqualTo(rows(old, "* FROM authority"));
            assertThat(
                            rows(
                                    migrated,
                                    "key_name, CAST(number AS INTEGER), revision, this_update, next_update, der FROM latest_crl"))
                    .isEqualTo(rows(old, "* FROM crl"));
        }
        assertThat(folder.toFile().list())
                .containsOnly(EmbeddedDatabase.FILE, EmbeddedDatabase.H2_SET_ASIDE, "old.mv.db");
        assertThat(folder.resolve(EmbeddedDatabase.H2_SET_ASIDE)).hasSameBinaryContentAs(RELEASED);
    }

    @Test
    void aDamagedH2FileIsLeftAsItIsAndNoEmptyDatabaseTakesItsPlace() throws IOException {
        Files.write(folder.resolve(EmbeddedDatabase.H2), new byte[9000]);

        for (int start = 0; start < 2; start++) {
            assertThatThrownBy(() -> EmbeddedDatabase.open(folder))
                    .isInstanceOf(CosealException.class)
                    .hasMessageContaining("cannot copy");
        }
        assertThat(folder.resolve(EmbeddedDatabase.H2)).hasBinaryContent(new byte[9000]);
        assertThat(folder.resolve(EmbeddedDatabase.FILE)).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"records.db", "records.db-wal"})
    void anH2FileBesideAnyPartOfANewerDatabaseStopsTheStart(String part) throws IOException {
        Files.createFile(folder.resolve(part));
        Files.copy(RELEASED, folder.resolve(EmbeddedDatabase.H2));

        assertThatThrownBy(() -> EmbeddedDatabase.open(folder)).hasMessageContaining("two databases");
    }

    @Test
    void commitsGoThroughAWriteAheadLogAndAreForcedToDiskWhateverThePath() {
        Path odd = DurableFiles.createFolder(folder.resolve("a b?c=d#e%20;f"));
        try (Database database = EmbeddedDatabase.open(odd)) {
            assertThat(database.list(row -> row.getString(1), "PRAGMA journal_mode"))
                    .containsExactly("wal");
            assertThat(database.number("PRAGMA synchronous")).isEqualTo(2);
        }
        assertThat(odd.resolve(EmbeddedDatabase.FILE)).isNotEmptyFile();
    }

    @Test
    void aWriteThatFindsNoRoomChangesNothingAndTheNextOneWorks() {
        try (Database database = EmbeddedDatabase.open(folder)) {
            String large = "INSERT INTO latest_crl VALUES ('key', 0, '1', 1, 1, 1, zeroblob(1000000))";
            assertThatThrownBy(() -> database.durably(() -> {
                        database.write("INSERT INTO ca (name) VALUES ('half')");
                        database.number("PRAGMA max_page_count = 1");
                        return database.write(large);
                    }))
                    .hasStackTraceContaining("SQLITE_FULL");

            database.durably(() -> database.number("PRAGMA max_page_count = 100000") + database.write(large));
            assertThat(database.number("SELECT COUNT(*) FROM ca")).isZero();
            assertThat(database.number("SELECT COUNT(*) FROM latest_crl")).isOne();
        }
    }

    @Test
    void aCopyLeavesOutNoTable() {
        try (Database database = EmbeddedDatabase.open(folder)) {
            assertThat(database.list(row -> row.getString(1), "SELECT name FROM sqlite_schema WHERE type = 'table'"))
                    .filteredOn(table -> !table.matches("flyway_.*|sqlite_.*"))
                    .containsExactlyInAnyOrderElementsOf(DatabaseCopy.TABLES);
        }
    }

    private Database released() throws IOException {
        Files.copy(RELEASED, folder.resolve("old.mv.db"));
        return new Database(
                "jdbc:h2:file:" + folder.resolve("old") + ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE", new Properties());
    }

    private static List<List<String>> rows(Database database, String selection) {
        return database.list(
                row -> {
                    List<String> cells = new ArrayList<>();
                    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                        Object value = JdbcUtils.getResultSetValue(row, column);
                        cells.add(
                                value instanceof byte[] bytes
                                        ? Bytes.of(bytes).hex()
                                        : String.valueOf(
                                                value instanceof Boolean flag ? (Object) (flag ? 1 : 0) : value));
                    }
                    return cells;
                },
                "SELECT " + selection + " ORDER BY 1");
    }
}
