package io.coseal.signer.store;

import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import org.flywaydb.core.api.MigrationVersion;
import org.springframework.util.FileSystemUtils;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteJDBCLoader;

/** The SQLite database in a service's folder, which takes over from the first release's H2 database. */
public final class EmbeddedDatabase {
    static final String FILE = "records.db";
    static final String STAGED = "records.db.new";
    static final String H2 = "records.mv.db";
    static final String H2_SET_ASIDE = "records.mv.db.migrated";

    private static final String LIBRARY_FOLDER = System.getProperty("org.sqlite.tmpdir", "");
    private static final int LOG_BYTES_KEPT = 8 << 20;

    private EmbeddedDatabase() {}

    /** Setting H2's file aside is the one step that decides: before it a new start copies again, and after it goes on. */
    public static Database open(Path folder) {
        loadLibrary(folder.resolve(LIBRARY_FOLDER).resolve("sqlite.tmp"));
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
        return sqlite(folder.resolve(FILE), SQLiteConfig.JournalMode.WAL).migratedTo(MigrationVersion.LATEST);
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
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(journal);
        config.setJournalSizeLimit(LOG_BYTES_KEPT);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.setBusyTimeout(20_000);
        return new Database("jdbc:sqlite:" + file.toUri(), config.toProperties());
    }

    /** The driver would unpack it into the system's temporary folder, where hardened servers let nothing run. */
    private static synchronized void loadLibrary(Path scratch) {
        System.setProperty(
                "org.sqlite.tmpdir", DurableFiles.createFolder(scratch).toString());
        try {
            SQLiteJDBCLoader.initialize();
        } catch (Exception e) {
            throw Problem.UNAVAILABLE.because(
                    "cannot load SQLite from " + scratch
                            + ". Make room there, or name a folder where programs may run with -Dorg.sqlite.tmpdir.",
                    e);
        } finally {
            FileSystemUtils.deleteRecursively(scratch.toFile());
        }
    }
}
