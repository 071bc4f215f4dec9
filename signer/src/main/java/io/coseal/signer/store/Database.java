package io.coseal.signer.store;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.CrlNumbers;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
    private static final Duration CONNECT_TIME = Duration.ofSeconds(5);

    /** How long PostgreSQL may be silent: to the running service, and to a migration, a backup or a move. */
    private static final Duration SILENCE_IN_SERVICE = Duration.ofSeconds(10);

    private static final Duration SILENCE_IN_MAINTENANCE = Duration.ofMinutes(30);

    /** A frozen replica loses its locks before another, which waits for them, gives up. */
    private static final String END_IDLE_TRANSACTIONS = "SET idle_in_transaction_session_timeout = '8s'";

    /** @param damaged the first column of each row that could not be read */
    public record Rows<T>(List<T> readable, List<String> damaged) {}

    @FunctionalInterface
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final HikariDataSource source = new HikariDataSource();
    private final JdbcTemplate jdbc = new JdbcTemplate(source);
    private final TransactionTemplate transactions = new TransactionTemplate(new DataSourceTransactionManager(source));
    private final DatabaseFaults faults = new DatabaseFaults(this::answersOrIsClosed);
    private final String product;

    Database(String url, Properties properties) {
        product = url.split(":", 3)[1];
        source.setJdbcUrl(url);
        source.setDataSourceProperties(properties);
        source.setMaximumPoolSize(CONNECTIONS);
        source.setConnectionTimeout(CONNECT_TIME.toMillis());
        jdbc.setFetchSize(ROWS_PER_FETCH);
    }

    /** The one that a service's settings name, at today's schema. */
    public static Database of(ServiceFolder folder) {
        return folder.settings()
                .database()
                .map(Database::postgres)
                .orElseGet(() -> EmbeddedDatabase.open(folder.path()));
    }

    /** The same, with the short time-outs that requests need. */
    public static Database forService(ServiceFolder folder) {
        Database migrated = of(folder);
        return folder.settings()
                .database()
                .map(url -> {
                    migrated.close();
                    Database database = new Database(url, timeouts(SILENCE_IN_SERVICE));
                    database.source.setConnectionInitSql(END_IDLE_TRANSACTIONS);
                    return database;
                })
                .orElse(migrated);
    }

    public static Database postgres(String url) {
        if (!url.startsWith("jdbc:postgresql:")) {
            throw Problem.INVALID.because(
                    "the database must be a URL such as jdbc:postgresql://host/coseal?user=coseal");
        }
        return new Database(url, timeouts(SILENCE_IN_MAINTENANCE)).migratedTo(MigrationVersion.LATEST);
    }

    /** Each transaction sees the database as it was at its start, whatever the service writes meanwhile. */
    static Database postgresAtOneMoment(String url) {
        Database database = new Database(url, timeouts(SILENCE_IN_MAINTENANCE));
        database.source.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        return database;
    }

    /** The driver lets a URL's own settings override these. */
    private static Properties timeouts(Duration silence) {
        Properties settings = new Properties();
        settings.setProperty("connectTimeout", String.valueOf(CONNECT_TIME.toSeconds()));
        settings.setProperty("loginTimeout", String.valueOf(2 * CONNECT_TIME.toSeconds()));
        settings.setProperty("socketTimeout", String.valueOf(silence.toSeconds()));
        return settings;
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
                return faults.writing(() -> commit(work));
            }
        }
        return faults.writing(() -> commit(work));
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
        return faults.reading(() -> jdbc.query(query, (row, number) -> read(reader, row), stored(values)));
    }

    /** For rows that have nothing to do with each other, so that a damaged one does not hide the rest. */
    <T> Rows<T> listEach(RowReader<T> reader, String query, Object... values) {
        List<String> damaged = new ArrayList<>();
        RowReader<Optional<T>> tolerant = row -> {
            try {
                return Optional.of(read(reader, row));
            } catch (CosealException e) {
                damaged.add(row.getString(1));
                return Optional.empty();
            }
        };
        return new Rows<>(
                list(tolerant, query, values).stream().flatMap(Optional::stream).toList(), damaged);
    }

    public boolean answers() {
        try {
            number("SELECT COUNT(*) FROM ca");
            return true;
        } catch (DataAccessException e) {
            return false;
        }
    }

    /** Whether it is known not to answer. This does not ask it. */
    public boolean isDown() {
        return faults.isDown();
    }

    /** Lately, and for another reason than that it did not answer. */
    public boolean hasFailedToWrite() {
        return faults.hasFailedToWrite();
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

    private boolean answersOrIsClosed() {
        try {
            jdbc.execute("SELECT 1");
            return true;
        } catch (DataAccessException e) {
            return source.isClosed();
        }
    }

    private static <T> T read(RowReader<T> reader, ResultSet row) throws SQLException {
        try {
            return reader.read(row);
        } catch (RuntimeException e) {
            throw Problem.INTERNAL.because(
                    "a row of the database is damaged: " + Text.brief(String.valueOf(e.getMessage()))
                            + ". Restore the service's backup, or see 'coseal service recover'.",
                    e);
        }
    }

    /** Times are stored as seconds since 1970, which is all that X.509 keeps, and records as JSON. */
    private static @Nullable Object[] stored(@Nullable Object... values) {
        return Stream.of(values)
                .map(value -> value instanceof Optional<?> maybe ? maybe.orElse(null) : value)
                .map(value -> value instanceof Instant time ? (Object) time.getEpochSecond() : value)
                .map(value -> value instanceof BigInteger crlNumber ? CrlNumbers.toText(crlNumber) : value)
                .map(value -> value instanceof Bytes bytes ? bytes.toArray() : value)
                .map(value -> value instanceof Record record ? Json.write(record) : value)
                .map(value -> value instanceof Enum<?> constant ? constant.name() : value)
                .toArray();
    }

    static Instant time(ResultSet row, String column) throws SQLException {
        return Instant.ofEpochSecond(row.getLong(column));
    }

    static Optional<Instant> timeIfAny(ResultSet row, String column) throws SQLException {
        return row.getObject(column) == null ? Optional.empty() : Optional.of(time(row, column));
    }

    static Optional<Bytes> bytes(ResultSet row, String column) throws SQLException {
        return Optional.ofNullable(row.getBytes(column)).map(Bytes::of);
    }

    static <T> Optional<T> json(ResultSet row, String column, Class<T> type) throws SQLException {
        return Optional.ofNullable(row.getString(column)).map(json -> Json.read(json, type));
    }
}
