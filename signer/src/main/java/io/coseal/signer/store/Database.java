package io.coseal.signer.store;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.TransactionTemplate;

/** A pool of connections to SQLite or PostgreSQL. What {@link #durably} has written survives a power cut. */
public final class Database implements AutoCloseable {
    private static final int CONNECTIONS = 10;
    private static final int ROWS_PER_FETCH = 1000;

    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final HikariDataSource source = new HikariDataSource();
    private final JdbcTemplate jdbc = new JdbcTemplate(source);
    private final TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(source));
    private final String product;

    Database(String url, Properties properties) {
        product = url.split(":", 3)[1];
        source.setJdbcUrl(url);
        source.setDataSourceProperties(properties);
        source.setMaximumPoolSize(CONNECTIONS);
        source.setConnectionTimeout(5000);
        jdbc.setFetchSize(ROWS_PER_FETCH);
    }

    /** The one that a service's settings name, at today's schema. */
    public static Database of(ServiceFolder folder) {
        return folder.settings()
                .database()
                .map(Database::postgres)
                .orElseGet(() -> EmbeddedDatabase.open(folder.path()));
    }

    public static Database postgres(String url) {
        if (!url.startsWith("jdbc:postgresql:")) {
            throw Problem.INVALID.because(
                    "the database must be a URL such as jdbc:postgresql://host/coseal?user=coseal");
        }
        return new Database(url, new Properties()).migratedTo(MigrationVersion.LATEST);
    }

    /** Each transaction sees the database as it was at its start, whatever the service writes meanwhile. */
    static Database postgresAtOneMoment(String url) {
        Database database = new Database(url, new Properties());
        database.source.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        return database;
    }

    /** SQLite's own consistent copy. */
    void vacuumInto(Path file) {
        try {
            jdbc.update("VACUUM INTO ?", file.toAbsolutePath().toString());
        } catch (DataAccessException e) {
            throw failure("copy", e);
        }
    }

    Database migratedTo(MigrationVersion version) {
        try {
            Flyway.configure()
                    .dataSource(source)
                    .locations("db/" + product, "db/migration")
                    .failOnMissingLocations(true)
                    .ignoreMigrationPatterns(new String[0])
                    .target(version)
                    .load()
                    .migrate();
            return this;
        } catch (RuntimeException e) {
            close();
            throw failure("open", e);
        }
    }

    /** Leaves out the URL, which may hold a password, and which some drivers repeat. */
    CosealException failure(String verb, RuntimeException e) {
        String cause =
                String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage());
        return Problem.UNAVAILABLE.because(
                "cannot " + verb + " the database: " + Text.printable(cause.replace(source.getJdbcUrl(), "the URL")));
    }

    /** Runs the work as one transaction, or as part of the one that is under way. */
    public <T> T durably(Supplier<T> work) {
        // SQLite takes one writer at a time, and would have the others poll for their turn.
        if (product.equals("sqlite")) {
            synchronized (source) {
                return commit(work);
            }
        }
        return commit(work);
    }

    private <T> T commit(Supplier<T> work) {
        try {
            return requireNonNull(transactions.execute(status -> work.get()));
        } catch (TransactionSystemException e) {
            // On a full disk SQLite rolls back by itself, and our own rollback's failure would hide why.
            throw e.getApplicationException() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Gives the number of rows that the statement changed. */
    public int write(String statement, @Nullable Object... values) {
        return durably(() -> jdbc.update(statement, stored(values)));
    }

    public <T> List<T> list(RowReader<T> reader, String query, Object... values) {
        return jdbc.query(query, (row, number) -> reader.read(row), stored(values));
    }

    <T> Optional<T> first(RowReader<T> reader, String query, Object... values) {
        return list(reader, query, values).stream().findFirst();
    }

    long number(String query, Object... values) {
        return first(row -> row.getLong(1), query, values).orElseThrow();
    }

    JdbcTemplate jdbc() {
        return jdbc;
    }

    @Override
    public void close() {
        source.close();
    }

    /** Times are stored as seconds since 1970, which is all that X.509 keeps, and records as JSON. */
    private static @Nullable Object[] stored(@Nullable Object... values) {
        return Stream.of(values)
                .map(value -> value instanceof Optional<?> maybe ? maybe.orElse(null) : value)
                .map(value -> value instanceof Instant time ? (Object) time.getEpochSecond() : value)
                .map(value -> value instanceof Bytes bytes ? bytes.toArray() : value)
                .map(value -> value instanceof Record record ? Json.write(record) : value)
                .map(value -> value instanceof Enum<?> constant ? constant.name() : value)
                .toArray();
    }

    static Instant time(ResultSet row, String column) throws SQLException {
        return Instant.ofEpochSecond(row.getLong(column));
    }

    static Optional<Bytes> bytes(ResultSet row, String column) throws SQLException {
        return Optional.ofNullable(row.getBytes(column)).map(Bytes::of);
    }

    static <T> Optional<T> json(ResultSet row, String column, Class<T> type) throws SQLException {
        return Optional.ofNullable(row.getString(column)).map(json -> Json.read(json, type));
    }
}
