package io.coseal.signer.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Counts that all replicas share, and that expire. */
@Component
public record CounterRepository(Database database, Clock clock) {
    /** So many in each period, which starts at a multiple of its length. */
    public record Quota(String what, int most, Duration period) {
        public Instant endAfter(Instant now) {
            return Instant.ofEpochSecond((now.getEpochSecond() / period.toSeconds() + 1) * period.toSeconds());
        }
    }

    /** Counts so many more, unless that would pass the quota. */
    public boolean take(Quota quota, String subject, int count) {
        return take(quota.what + " " + subject, quota.endAfter(clock.instant()), count, quota.most);
    }

    /** True only the first time. */
    public boolean takeOnce(String subject, Instant expires) {
        return take(subject, expires, 1, 1);
    }

    public boolean isSpent(Quota quota, String subject) {
        String query = "SELECT COUNT(*) FROM counter WHERE subject = ? AND expires = ? AND used >= ?";
        return database.number(query, keyOf(quota.what + " " + subject), quota.endAfter(clock.instant()), quota.most)
                > 0;
    }

    /** Another replica's clock may be behind. */
    @Scheduled(initialDelay = 10, fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
    public void removeExpired() {
        database.write("DELETE FROM counter WHERE expires < ?", clock.instant().minus(Statement.CLOCK_SKEW));
    }

    private boolean take(String subject, Instant expires, int count, int most) {
        String statement = """
                INSERT INTO counter VALUES (?, ?, ?)
                ON CONFLICT (subject, expires) DO UPDATE SET used = counter.used + excluded.used
                WHERE counter.used + excluded.used <= ?""";
        return database.write(statement, keyOf(subject), expires, count, most) == 1;
    }

    private static String keyOf(String subject) {
        return Bytes.of(subject.getBytes(UTF_8)).fingerprint();
    }
}
