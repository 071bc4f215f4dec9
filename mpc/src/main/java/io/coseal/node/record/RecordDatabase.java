package io.coseal.node.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.Sqlite;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.CrlNumbers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;

/** A node's SQLite file, which is opened at its first use. Thread-safe, with one user at a time. */
public final class RecordDatabase implements AutoCloseable {
    static final String FILE = "record.db";
    /** Each takes the file from the version before to its own. */
    private static final List<String> SCHEMAS = List.of("schema.sql", "schema-2.sql");

    private static final Logger LOG = LoggerFactory.getLogger(RecordDatabase.class);

    @FunctionalInterface
    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Path folder;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();
    private @Nullable Connection connection;
    private boolean inTransaction;
    private boolean closed;

    public RecordDatabase(NodeFolder folder) {
        this.folder = folder.path();
    }

    /** All of the work is on disk when this returns, or none of it. A transaction within another is part of that one. */
    synchronized void durably(Runnable work) {
        if (inTransaction) {
            work.run();
            return;
        }
        write("BEGIN IMMEDIATE");
        inTransaction = true;
        try {
            work.run();
            write("COMMIT");
        } catch (RuntimeException e) {
            // Closing rolls back, and works too where a full disk has made SQLite do that already.
            disconnect();
            throw e;
        } finally {
            inTransaction = false;
        }
    }

    /** Gives the number of rows that the statement changed. */
    synchronized int write(String statement, Object... values) {
        try {
            return prepare(statement, values).executeUpdate();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    synchronized <T> List<T> list(RowReader<T> reader, String query, Object... values) {
        try (ResultSet rows = prepare(query, values).executeQuery()) {
            List<T> found = new ArrayList<>();
            while (rows.next()) {
                found.add(reader.read(rows));
            }
            return found;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    <T> Optional<T> first(RowReader<T> reader, String query, Object... values) {
        return list(reader, query, values).stream().findFirst();
    }

    @Override
    public synchronized void close() {
        closed = true;
        disconnect();
    }

    private PreparedStatement prepare(String sql, Object... values) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connect().prepareStatement(sql);
            prepared.put(sql, statement);
        }
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, stored(values[i]));
        }
        return statement;
    }

    private static @Nullable Object stored(Object value) {
        if (value instanceof Optional<?> maybe) {
            return maybe.map(RecordDatabase::stored).orElse(null);
        } else if (value instanceof Instant time) {
            return time.getEpochSecond();
        } else if (value instanceof Bytes bytes) {
            return bytes.toArray();
        } else if (value instanceof BigInteger crlNumber) {
            return CrlNumbers.toText(crlNumber);
        }
        return value instanceof Record record ? Json.write(record) : value;
    }

    private Connection connect() throws SQLException {
        if (closed) {
            throw Problem.UNAVAILABLE.because("it is stopping");
        }
        if (connection == null) {
            Sqlite.loadLibrary(folder);
            connection = DriverManager.getConnection(
                    Sqlite.urlOf(folder.resolve(FILE)), Sqlite.settings(SQLiteConfig.JournalMode.WAL));
            requireSchema(connection);
        }
        return connection;
    }

    private static void requireSchema(Connection opened) throws SQLException {
        try (java.sql.Statement sql = opened.createStatement()) {
            int version;
            try (ResultSet row = sql.executeQuery("PRAGMA user_version")) {
                version = row.getInt(1);
            }
            if (version > SCHEMAS.size()) {
                throw new SQLException("it is of version " + version + ", which a later Coseal wrote");
            }
            for (String schema : SCHEMAS.subList(version, SCHEMAS.size())) {
                sql.executeUpdate(IOUtils.toString(requireNonNull(RecordDatabase.class.getResource(schema)), UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void disconnect() {
        prepared.clear();
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.warn("Could not close {}: {}", FILE, e.getMessage());
        }
        connection = null;
    }

    private CosealException failure(SQLException cause) {
        disconnect();
        return Problem.INTERNAL.because(
                "cannot use " + folder.resolve(FILE) + ": " + cause.getMessage()
                        + ". If it is damaged, stop the node and move it away. The service then fills a new one.",
                cause);
    }
}
