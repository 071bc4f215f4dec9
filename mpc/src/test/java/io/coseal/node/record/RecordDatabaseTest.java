package io.coseal.node.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.Sqlite;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.SQLiteJDBCLoader;

class RecordDatabaseTest {
    private static final String ARCHITECTURE = "org.sqlite.osinfo.architecture";

    @TempDir
    private Path folder;

    @Test
    void aWriteThatFindsNoRoomUndoesItsTransactionAndTheNextOneWorks() {
        String large = "INSERT INTO history VALUES ('key', '01', zeroblob(1000000))";
        try (RecordDatabase database = new RecordDatabase(new NodeFolder(folder))) {
            assertThatThrownBy(() -> database.durably(() -> {
                        database.write("INSERT INTO history VALUES ('key', '01', 'half')");
                        database.list(row -> true, "PRAGMA max_page_count = 1");
                        database.write(large);
                    }))
                    .hasMessageContainingAll("record.db", "SQLITE_FULL");

            database.durably(() -> database.write(large));
            assertThat(database.list(row -> true, "SELECT 1 FROM history")).hasSize(1);
            assertThat(database.first(row -> row.getInt(1), "PRAGMA synchronous"))
                    .as("forced to disk")
                    .contains(2);
        }
    }

    /** In a class loader of its own, since this one may have the library already. */
    @Test
    void aLibraryThatDoesNotLoadIsNamedWithTheWayOut() throws IOException, ReflectiveOperationException {
        URL[] jars = Stream.of(Sqlite.class, Problem.class, SQLiteJDBCLoader.class, FileUtils.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        System.setProperty(ARCHITECTURE, "none");
        try (URLClassLoader fresh = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
            Method load = fresh.loadClass(Sqlite.class.getName()).getMethod("loadLibrary", Path.class);
            assertThatThrownBy(() -> load.invoke(null, folder)).cause().hasMessageContaining("-Dorg.sqlite.tmpdir");
        } finally {
            System.clearProperty(ARCHITECTURE);
        }
    }

    @Test
    void everyIdIsInJustOneBucketOfItsKind() {
        for (int first = 0; first < 256; first++) {
            String id =
                    "%02x".formatted(first) + Bytes.random(Bucket.ID_BYTES - 1).hex();
            assertThat(Bucket.ALL)
                    .filteredOn(bucket -> bucket.lowestId().hex().compareTo(id) <= 0
                            && bucket.highestId().hex().compareTo(id) >= 0)
                    .map(Bucket::kind)
                    .containsExactly(Entry.Kind.values());
        }
        assertThatThrownBy(() -> new Bucket(Entry.Kind.CA, 1)).hasMessageContaining("no such bucket");
    }
}
