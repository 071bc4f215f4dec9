package io.coseal.signer.store;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.flywaydb.core.Flyway;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A migrated database. What {@link #durably} has written survives a power cut. */
public final class Database implements AutoCloseable {
    private static final int CONNECTIONS = 10;

    /**
     * By default H2 loses checkpointed commits in a crash, in two ways. Its own writer thread may not be done,
     * so there is no write delay. Recovery may miss chunks that went into freed space, so the file is only
     * appended to, and is rewritten on closing.
     */
    private static final String H2_SETTINGS = ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DB_CLOSE_ON_EXIT=FALSE"
            + ";LOCK_TIMEOUT=20000;TRACE_LEVEL_FILE=0;WRITE_DELAY=0;REUSE_SPACE=FALSE;DEFRAG_ALWAYS=TRUE";

    private final HikariDataSource source;
    private final JdbcClient sql;
    private final TransactionTemplate transactions;
    private final boolean embedded;

    private Database(HikariDataSource source, boolean embedded) {
        this.source = source;
        this.embedded = embedded;
        sql = JdbcClient.create(source);
        transactions = new TransactionTemplate(new DataSourceTransactionManager(source));
    }

    public static Database embedded(Path file) {
        if (file.toAbsolutePath().toString().contains(";")) {
            throw Problem.INVALID.because("H2 cannot use a path with a semicolon: " + file);
        }
        return open("jdbc:h2:file:" + file.toAbsolutePath() + H2_SETTINGS, true);
    }

    public static Database postgres(String url) {
        if (!url.startsWith("jdbc:postgresql:")) {
            throw Problem.INVALID.because(
                    "the database must be a URL such as jdbc:postgresql://host/coseal?user=coseal");
        }
        return open(url, false);
    }

    private static Database open(String url, boolean embedded) {
        HikariDataSource source = new HikariDataSource();
        source.setJdbcUrl(url);
        source.setMaximumPoolSize(CONNECTIONS);
        source.setConnectionTimeout(5000);
        try {
            Flyway.configure()
                    .dataSource(source)
                    .failOnMissingLocations(true)
                    .ignoreMigrationPatterns(new String[0])
                    .load()
                    .migrate();
        } catch (RuntimeException e) {
            source.close();
            // The URL may hold a password, and some drivers repeat it.
            String cause = String.valueOf(
                            NestedExceptionUtils.getMostSpecificCause(e).getMessage())
                    .replace(url, "the URL");
            throw Problem.UNAVAILABLE.because("cannot open the database: " + Text.printable(cause));
        }
        return new Database(source, embedded);
    }

    public JdbcClient sql() {
        return sql;
    }

    /** Runs the work as one transaction. */
    public <T> T durably(Supplier<T> work) {
        if (!embedded) {
            return commit(work);
        }
        // H2 never forces a commit to the disk by itself. One writer at a time, so that the checkpoint covers it.
        synchronized (source) {
            T result = commit(work);
            sql.sql("CHECKPOINT SYNC").update();
            return result;
        }
    }

    private <T> T commit(Supplier<T> work) {
        return requireNonNull(transactions.execute(status -> work.get()));
    }

    /** One statement, durably. Gives the number of rows that it changed. */
    int write(String statement, @Nullable Object... values) {
        return durably(() -> sql.sql(statement).params(values).update());
    }

    @Override
    public void close() {
        source.close();
    }

    /** Times are stored as seconds since 1970, which is all that X.509 keeps. */
    static Instant time(ResultSet row, String column) throws SQLException {
        return Instant.ofEpochSecond(row.getLong(column));
    }

    static Optional<Bytes> bytes(ResultSet row, String column) throws SQLException {
        return Optional.ofNullable(row.getBytes(column)).map(Bytes::of);
    }
}
