package io.coseal.signer.store;

import io.coseal.client.Api;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The public records of keys. Names that differ only in case are the same name, as on the nodes. */
public final class KeyRepository {
    private final Database database;

    public KeyRepository(Database database) {
        this.database = database;
    }

    public List<Api.KeyEntry> all() {
        return database.sql()
                .sql("SELECT * FROM signing_key ORDER BY name")
                .query(KeyRepository::read)
                .list();
    }

    public Optional<Api.KeyEntry> find(String name) {
        return database.sql()
                .sql("SELECT * FROM signing_key WHERE name = ?")
                .param(Text.requireName("a key", name).toLowerCase(Locale.ROOT))
                .query(KeyRepository::read)
                .optional();
    }

    /** Adds the key, or takes its epoch and its terms where they are newer. */
    public void put(KeyRecord key, Api.KeyEntry entry) {
        String name = key.name().toLowerCase(Locale.ROOT);
        String terms = Json.write(entry.terms());
        long sequence = entry.terms().unverified(Proposal.class).sequence();
        String record = Json.write(entry.record());
        long epoch = key.epoch().number();
        database.write(
                "INSERT INTO signing_key (name, record, charter, epoch, terms, terms_sequence) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                record,
                Json.write(entry.charter()),
                epoch,
                terms,
                sequence);
        if (!find(name).orElseThrow().record().unverified(KeyRecord.class).isOfSameKeyAs(key)) {
            throw Problem.CONFLICT.because("another key " + key.name() + " exists");
        }
        // A schedule is for one committee.
        database.write(
                "UPDATE signing_key SET schedule = CASE WHEN ? > epoch THEN NULL ELSE schedule END, record = ?, charter = ?, epoch = ? WHERE name = ? AND epoch < ?",
                key.epoch().since(),
                record,
                Json.write(entry.charter()),
                epoch,
                name,
                epoch);
        database.write(
                "UPDATE signing_key SET terms = ?, terms_sequence = ? WHERE name = ? AND terms_sequence < ?",
                terms,
                sequence,
                name,
                sequence);
    }

    public List<Signed> schedules() {
        return database.sql()
                .sql("SELECT schedule FROM signing_key WHERE schedule IS NOT NULL")
                .query((row, number) -> Json.read(row.getString(1), Signed.class))
                .list();
    }

    public void setSchedule(String name, Signed approval) {
        database.write(
                "UPDATE signing_key SET schedule = ?, refresh_claimed = 0 WHERE name = ?",
                Json.write(approval),
                name.toLowerCase(Locale.ROOT));
    }

    /** True for one replica at a time, and not again for a minute. */
    public boolean claimRefresh(String name) {
        long now = Instant.now().getEpochSecond();
        String key = name.toLowerCase(Locale.ROOT);
        boolean free = database.sql()
                        .sql("SELECT refresh_claimed FROM signing_key WHERE name = ?")
                        .param(key)
                        .query(Long.class)
                        .single()
                <= now - 60;
        return free
                && database.write(
                                "UPDATE signing_key SET refresh_claimed = ? WHERE name = ? AND refresh_claimed <= ?",
                                now,
                                key,
                                now - 60)
                        == 1;
    }

    private static Api.KeyEntry read(ResultSet row, int number) throws SQLException {
        return new Api.KeyEntry(
                Json.read(row.getString("record"), Signed.class),
                Json.read(row.getString("charter"), Signed.class),
                Json.read(row.getString("terms"), Signed.class));
    }
}
