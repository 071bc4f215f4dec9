package io.coseal.signer.store;

import io.coseal.client.Api;
import io.coseal.wire.Json;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Proposal;
import io.coseal.wire.Signed;
import io.coseal.wire.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The public records of keys. Names that differ only in case are the same name, as on the nodes. */
public final class KeyTable {
    private final Database database;

    public KeyTable(Database database) {
        this.database = database;
    }

    public List<Api.KeyEntry> all() {
        return database.sql()
                .sql("SELECT * FROM signing_key ORDER BY name")
                .query(KeyTable::read)
                .list();
    }

    public Optional<Api.KeyEntry> find(String name) {
        return database.sql()
                .sql("SELECT * FROM signing_key WHERE name = ?")
                .param(Text.requireName("a key", name).toLowerCase(Locale.ROOT))
                .query(KeyTable::read)
                .optional();
    }

    /** Adds the key, or takes its terms if they are newer. */
    public void put(KeyRecord key, Api.KeyEntry entry) {
        String name = key.name().toLowerCase(Locale.ROOT);
        String terms = Json.write(entry.terms());
        long sequence = entry.terms().unverified(Proposal.class).sequence();
        database.write(
                "INSERT INTO signing_key VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                Json.write(entry.record()),
                Json.write(entry.charter()),
                terms,
                sequence);
        database.write(
                "UPDATE signing_key SET terms = ?, terms_sequence = ? WHERE name = ? AND terms_sequence < ?",
                terms,
                sequence,
                name,
                sequence);
    }

    private static Api.KeyEntry read(ResultSet row, int number) throws SQLException {
        return new Api.KeyEntry(
                Json.read(row.getString("record"), Signed.class),
                Json.read(row.getString("charter"), Signed.class),
                Json.read(row.getString("terms"), Signed.class));
    }
}
