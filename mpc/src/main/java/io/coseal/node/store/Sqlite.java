package io.coseal.node.store;

import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.commons.io.FileUtils;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteJDBCLoader;

/** How nodes and the service open SQLite. */
public final class Sqlite {
    private static final String LIBRARY_FOLDER = System.getProperty("org.sqlite.tmpdir", "");
    private static final int LOG_BYTES_KEPT = 8 << 20;
    private static boolean loaded;

    private Sqlite() {}

    public static String urlOf(Path file) {
        return "jdbc:sqlite:" + file.toUri();
    }

    /** Each commit is forced to disk. */
    public static Properties settings(SQLiteConfig.JournalMode journal) {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(journal);
        config.setJournalSizeLimit(LOG_BYTES_KEPT);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.setBusyTimeout(20_000);
        return config.toProperties();
    }

    /** Unpacks it in the server's folder. The driver would use the system's, where hardened servers let nothing run. */
    public static synchronized void loadLibrary(Path folder) {
        if (loaded) {
            return;
        }
        Path scratch = folder.resolve(LIBRARY_FOLDER).resolve("sqlite.tmp");
        System.setProperty(
                "org.sqlite.tmpdir", DurableFiles.createFolder(scratch).toString());
        try {
            loaded = SQLiteJDBCLoader.initialize();
        } catch (Exception e) {
            throw Problem.UNAVAILABLE.because(
                    "cannot load SQLite from " + scratch
                            + ". Make room there, or name a folder where programs may run with -Dorg.sqlite.tmpdir.",
                    e);
        } finally {
            FileUtils.deleteQuietly(scratch.toFile());
        }
    }
}
