package io.coseal.signer.store;

import io.coseal.client.Api;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The public records of keys. Names that differ only in case are the same name, as on the nodes. */
@Component
public record KeyRepository(Database database, Clock clock) {

    /** Leaves out any whose row is damaged. */
    public List<Api.KeyEntry> all() {
        return rows().readable();
    }

    public Database.Rows<Api.KeyEntry> rows() {
        return database.listEach(KeyRepository::readWithRecord, "SELECT * FROM signing_key ORDER BY name");
    }

    public Optional<Api.KeyEntry> find(String name) {
        return database.first(
                KeyRepository::read,
                "SELECT * FROM signing_key WHERE name = ?",
                Text.requireName("a key", name).toLowerCase(Locale.ROOT));
    }

    /** Adds the key, or takes its epoch and its terms where they are newer. */
    public void put(KeyRecord key, Api.KeyEntry entry) {
        requireNotDeleted(key.name());
        String name = key.name().toLowerCase(Locale.ROOT);

        long sequence = entry.terms().unverified(Proposal.class).sequence();

        long epoch = key.epoch().number();
        String insert = "INSERT INTO signing_key VALUES (?, ?, ?, ?, ?, ?, NULL, 0) ON CONFLICT DO NOTHING";
        database.write(insert, name, entry.record(), entry.charter(), epoch, entry.terms(), sequence);
        if (!find(name).orElseThrow().record().unverified(KeyRecord.class).isOfSameKeyAs(key)) {
            throw Problem.CONFLICT.because("another key " + key.name() + " exists");
        }
        // A schedule is for one committee.
        String newEpoch = "UPDATE signing_key SET schedule = CASE WHEN ? > epoch THEN NULL ELSE schedule END,"
                + " record = ?, charter = ?, epoch = ? WHERE name = ? AND epoch < ?";
        database.write(newEpoch, key.epoch().since(), entry.record(), entry.charter(), epoch, name, epoch);
        String newTerms = "UPDATE signing_key SET terms = ?, terms_sequence = ? WHERE name = ? AND terms_sequence < ?";
        database.write(newTerms, entry.terms(), sequence, name, sequence);
    }

    /** The nodes' record knows a key by its name, so no other may take it. */
    public void requireNotDeleted(String name) {
        if (SettingRepository.isDecided(database, Act.DeleteKey.settingOf(name))) {
            throw Problem.CONFLICT.because(
                    "key " + name + " has been deleted, and its name is not used again. Choose another.");
        }
    }

    public List<Signed> schedules() {
        return database.listEach(
                        row -> Json.read(row.getString(1), Signed.class),
                        "SELECT schedule FROM signing_key WHERE schedule IS NOT NULL")
                .readable();
    }

    public void setSchedule(String name, Signed approval) {
        database.write(
                "UPDATE signing_key SET schedule = ?, refresh_claimed = 0 WHERE name = ?",
                approval,
                name.toLowerCase(Locale.ROOT));
    }

    /** True for one replica at a time, and not again for a minute. */
    public boolean claimRefresh(String name) {
        Instant now = clock.instant();
        String statement = "UPDATE signing_key SET refresh_claimed = ? WHERE name = ? AND refresh_claimed <= ?";
        return database.write(statement, now, name.toLowerCase(Locale.ROOT), now.minusSeconds(60)) == 1;
    }

    private static Api.KeyEntry readWithRecord(ResultSet row) throws SQLException {
        Api.KeyEntry entry = read(row);
        entry.record().unverified(KeyRecord.class);
        return entry;
    }

    private static Api.KeyEntry read(ResultSet row) throws SQLException {
        return new Api.KeyEntry(
                Json.read(row.getString("record"), Signed.class),
                Json.read(row.getString("charter"), Signed.class),
                Json.read(row.getString("terms"), Signed.class));
    }
}
