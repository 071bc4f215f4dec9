package io.coseal.signer.store;

import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.transaction.TransactionException;

/** What has lately gone wrong with a database. While it does not answer, work fails at once, so that no thread waits for it. */
final class DatabaseFaults {
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);
    private static final Duration WRITE_FAILURE_COUNTS = Duration.ofSeconds(30);

    private final BooleanSupplier answers;
    private final AtomicBoolean down = new AtomicBoolean();
    private volatile Deadline writeFailureCounts = Deadline.after(Duration.ofNanos(-1));

    /** @param answers tries the database, and ends the outage if it is true */
    DatabaseFaults(BooleanSupplier answers) {
        this.answers = answers;
    }

    <T> T reading(Supplier<T> work) {
        if (down.get()) {
            throw new DataAccessResourceFailureException("the database does not answer");
        }
        try {
            return work.get();
        } catch (DataAccessException | TransactionException e) {
            if (isOutage(e) && !down.getAndSet(true)) {
                Thread probe = new Thread(this::awaitRecovery, "database probe");
                probe.setDaemon(true);
                probe.start();
            }
            throw e;
        }
    }

    <T> T writing(Supplier<T> work) {
        return reading(() -> {
            try {
                return work.get();
            } catch (DataAccessException | TransactionException e) {
                if (sqlFailureIn(e).isPresent()
                        && !isOutage(e)
                        && !(e instanceof DataIntegrityViolationException
                                || e instanceof TransientDataAccessException)) {
                    writeFailureCounts = Deadline.after(WRITE_FAILURE_COUNTS);
                }
                throw e;
            }
        });
    }

    boolean isDown() {
        return down.get();
    }

    boolean hasFailedToWrite() {
        return !writeFailureCounts.hasPassed();
    }

    private void awaitRecovery() {
        while (!answers.getAsBoolean()) {
            Pause.of(PROBE_INTERVAL);
        }
        down.set(false);
    }

    /** The pool has no connection, or SQL's class 08 (connection), or PostgreSQL's 57P (shutdown) and 25P03 (idle too long). */
    private static boolean isOutage(RuntimeException failure) {
        return sqlFailureIn(failure)
                .filter(cause -> cause instanceof SQLTransientConnectionException
                        || String.valueOf(cause.getSQLState()).matches("08...|57P..|25P03"))
                .isPresent();
    }

    private static Optional<SQLException> sqlFailureIn(RuntimeException failure) {
        return failure.getCause() instanceof SQLException cause ? Optional.of(cause) : Optional.empty();
    }
}
