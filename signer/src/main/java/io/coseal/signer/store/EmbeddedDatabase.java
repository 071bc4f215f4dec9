package io.coseal.signer.store;

import io.coseal.node.store.Sqlite;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.sqlite.SQLiteConfig;

/** The SQLite database in a service's folder, which takes over from the first release's H2 database. */
public final class EmbeddedDatabase {
    static final String FILE = "records.db";
    static final String STAGED = "records.db.new";
    static final String H2 = "records.mv.db";
    static final String H2_SET_ASIDE = "records.mv.db.migrated";

    private EmbeddedDatabase() {}

    /** Setting H2's file aside is the one step that decides: before it a new start copies again, and after it goes on. */
    public static Database open(Path folder) {
        Sqlite.loadLibrary(folder);
        if (Files.exists(folder.resolve(H2))) {
            // SQLite would replay a log that was left behind onto the new file.
            if (Stream.of(FILE, FILE + "-wal").map(folder::resolve).anyMatch(Files::exists)) {
                throw Problem.CONFLICT.because(
                        folder + " holds two databases. Move away the one that is out of date: the first release's "
                                + H2 + ", or " + FILE + " with its -wal and -shm files.");
            }
            stage(folder);
            DurableFiles.move(folder.resolve(H2), folder.resolve(H2_SET_ASIDE));
        }
        if (Files.exists(folder.resolve(STAGED)) && !Files.exists(folder.resolve(FILE))) {
            DurableFiles.move(folder.resolve(STAGED), folder.resolve(FILE));
        }
        try {
            return sqlite(folder.resolve(FILE), SQLiteConfig.JournalMode.WAL).migratedTo(MigrationVersion.LATEST);
        } catch (CosealException e) {
            throw e.problem()
                    .because(
                            e.getMessage() + ". If it is damaged, move " + folder.resolve(FILE)
                                    + "* away, and run 'coseal service recover'.",
                            e);
        }
    }

    /** Writes one moment of the service's database to a new SQLite file, while the service goes on. It migrates nothing of the service's. */
    static void snapshot(ServiceFolder folder, Path file) {
        Sqlite.loadLibrary(folder.path());
        Optional<String> postgres = folder.settings().database();
        if (postgres.isPresent()) {
            try (Database from = Database.postgresAtOneMoment(postgres.get());
                    Database to = sqlite(file, SQLiteConfig.JournalMode.DELETE)) {
                DatabaseCopy.copy(from, to.migratedTo(MigrationVersion.LATEST), DatabaseCopy.TABLES);
            }
        } else if (Files.exists(folder.path().resolve(FILE))) {
            try (Database from = sqlite(folder.path().resolve(FILE), SQLiteConfig.JournalMode.WAL)) {
                from.vacuumInto(file);
            }
        } else {
            throw Problem.NOT_FOUND.because(
                    folder.path() + " has no " + FILE + ". Start this release's service once, and try again.");
        }
    }

    /** With no write-ahead log, so that the one file holds all when it is renamed. */
    static void stage(Path folder) {
        DurableFiles.list(folder, STAGED + "*").forEach(DurableFiles::delete);
        String url = "jdbc:h2:file:" + folder.toAbsolutePath().resolve("records")
                + ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;TRACE_LEVEL_FILE=0;ACCESS_MODE_DATA=r;LAZY_QUERY_EXECUTION=TRUE";
        try (Database old = new Database(url, new Properties());
                Database staged = sqlite(folder.resolve(STAGED), SQLiteConfig.JournalMode.DELETE)) {
            DatabaseCopy.copy(old, staged.migratedTo(MigrationVersion.fromVersion("2")), DatabaseCopy.FIRST_TABLES);
        }
    }

    private static Database sqlite(Path file, SQLiteConfig.JournalMode journal) {
        return new Database(Sqlite.urlOf(file), Sqlite.settings(journal));
    }
}
