package io.coseal.signer.store;

import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.wire.Problem;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.transaction.TransactionException;

/** Copies all of a service's records into an empty database. The service must be stopped. */
public final class DatabaseCopy {
    /** Those of the first release. */
    static final List<String> FIRST_TABLES =
            List.of("signing_key", "proposal", "authority", "crl", "certificate", "sitting", "sitting_answer");

    static final List<String> TABLES = List.of(
            "signing_key",
            "proposal",
            "ca",
            "ca_generation",
            "latest_crl",
            "crl_partition",
            "staged_crl",
            "certificate",
            "sitting",
            "sitting_answer",
            "record_entry",
            "setting",
            "acme_account",
            "acme_order",
            "acme_authorization",
            "est_user",
            "counter");

    private static final String NEXT_ID =
            "SELECT setval(pg_get_serial_sequence('certificate', 'id'), COALESCE(MAX(id), 0) + 1, false) FROM certificate";

    private DatabaseCopy() {}

    /** The settings change last, so a failure leaves the service with the database that it had. */
    public static void moveToPostgres(ServiceFolder folder, String url) {
        try (Database to = Database.postgres(url);
                Database from = Database.of(folder)) {
            requireEmpty(to);
            copy(from, to, TABLES, NEXT_ID);
        }
        folder.setDatabase(url);
    }

    public static void requireEmpty(Database database) {
        if (TABLES.stream().anyMatch(table -> database.number("SELECT COUNT(*) FROM " + table) > 0)) {
            throw Problem.CONFLICT.because(
                    "that database holds a service's records already. Give an empty one. If they are from a move that was cut short, drop its tables first.");
        }
    }

    /**
     * In one transaction at each end, in which PostgreSQL sends its rows a part at a time.
     *
     * @param lastSteps statements to run before the commit
     */
    static void copy(Database from, Database to, List<String> tables, String... lastSteps) {
        try {
            from.durably(() -> to.durably(() -> {
                tables.forEach(table -> from.jdbc()
                        .query("SELECT * FROM " + table, (RowCallbackHandler) row -> insert(row, to, table)));
                Stream.of(lastSteps).forEach(to.jdbc()::execute);
                return true;
            }));
        } catch (DataAccessException | TransactionException e) {
            throw to.failure("copy", e);
        }
    }

    private static void insert(ResultSet row, Database to, String table) throws SQLException {
        ResultSetMetaData columns = row.getMetaData();
        @Nullable Object[] values = new Object[columns.getColumnCount()];
        for (int column = 1; column <= values.length; column++) {
            // SQLite gives a number for a Boolean, which PostgreSQL would refuse.
            values[column - 1] = columns.getColumnTypeName(column).equals("BOOLEAN")
                    ? row.getBoolean(column)
                    : JdbcUtils.getResultSetValue(row, column);
        }
        to.write("INSERT INTO " + table + " VALUES (?" + ", ?".repeat(values.length - 1) + ")", values);
    }
}
