package io.coseal.signer.store;

import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The CAs, and what each last published. */
public final class CaRepository {
    /** @param revision how many revocations the CA had recorded when this was made */
    public record StoredCrl(long number, long revision, Instant thisUpdate, Instant nextUpdate) {}

    public record StoredResponder(Bytes certificate, SealedSecret privateKey) {}

    private record Chain(List<Bytes> certificates) {}

    private final Database database;

    public CaRepository(Database database) {
        this.database = database;
    }

    public List<CaApi.Authority> all() {
        return database.sql()
                .sql("SELECT * FROM authority ORDER BY name")
                .query(CaRepository::read)
                .list();
    }

    public Optional<CaApi.Authority> find(String name) {
        return database.sql()
                .sql("SELECT * FROM authority WHERE name = ?")
                .param(Text.requireName("a CA", name))
                .query(CaRepository::read)
                .optional();
    }

    public Optional<CaApi.Authority> findByKey(String key) {
        return database.sql()
                .sql("SELECT * FROM authority WHERE key_name = ?")
                .param(key)
                .query(CaRepository::read)
                .optional();
    }

    /** Adds a CA with no certificate yet, unless its name or key is taken. */
    public void reserve(String name, String key, Signed charter) {
        database.write(
                "INSERT INTO authority (name, key_name, charter, chain) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                key,
                Json.write(charter),
                Json.write(new Chain(List.of())));
        database.write(
                "INSERT INTO crl (authority) SELECT name FROM authority WHERE name = ? ON CONFLICT DO NOTHING", name);
    }

    public void update(CaApi.Authority authority) {
        database.write(
                "UPDATE authority SET charter = ?, installation = ?, chain = ? WHERE name = ?",
                Json.write(authority.charter()),
                authority.installation().map(Json::write).orElse(null),
                Json.write(new Chain(authority.chain())),
                authority.name());
    }

    public long revision(String name) {
        return database.sql()
                .sql("SELECT revision FROM authority WHERE name = ?")
                .param(name)
                .query(Long.class)
                .single();
    }

    /** Within a transaction. It holds off revocations until that ends, so a higher number never lists less. */
    public long nextCrlNumber(String name) {
        database.sql()
                .sql("UPDATE authority SET crl_number = crl_number + 1 WHERE name = ?")
                .param(name)
                .update();
        return database.sql()
                .sql("SELECT crl_number FROM authority WHERE name = ?")
                .param(name)
                .query(Long.class)
                .single();
    }

    /** The next CRL is made at once, with a number above this one. */
    public void continueAfter(String name, long number) {
        database.write(
                "UPDATE authority SET crl_number = GREATEST(crl_number, ?), revision = revision + 1 WHERE name = ?",
                number,
                name);
    }

    public Optional<StoredCrl> crl(String name) {
        return database.sql()
                .sql("SELECT number, revision, this_update, next_update FROM crl WHERE authority = ? AND number > 0")
                .param(name)
                .query((row, number) -> new StoredCrl(
                        row.getLong("number"),
                        row.getLong("revision"),
                        Database.time(row, "this_update"),
                        Database.time(row, "next_update")))
                .optional();
    }

    public Bytes crlBytes(String name) {
        return database.sql()
                .sql("SELECT der FROM crl WHERE authority = ?")
                .param(name)
                .query((row, number) -> Bytes.of(row.getBytes("der")))
                .single();
    }

    /** Does nothing if another replica has stored a later one. */
    public void putCrl(String name, StoredCrl crl, Bytes der) {
        database.write(
                "UPDATE crl SET number = ?, revision = ?, this_update = ?, next_update = ?, der = ? WHERE authority = ? AND number < ?",
                crl.number,
                crl.revision,
                crl.thisUpdate.getEpochSecond(),
                crl.nextUpdate.getEpochSecond(),
                der.toArray(),
                name,
                crl.number);
    }

    public Optional<StoredResponder> responder(String name) {
        return database.sql()
                .sql("SELECT responder FROM authority WHERE name = ? AND responder IS NOT NULL")
                .param(name)
                .query(String.class)
                .optional()
                .map(json -> Json.read(json, StoredResponder.class));
    }

    public void putResponder(String name, StoredResponder responder) {
        database.write("UPDATE authority SET responder = ? WHERE name = ?", Json.write(responder), name);
    }

    private static CaApi.Authority read(ResultSet row, int number) throws SQLException {
        return new CaApi.Authority(
                row.getString("name"),
                row.getString("key_name"),
                Json.read(row.getString("charter"), Signed.class),
                Optional.ofNullable(row.getString("installation")).map(json -> Json.read(json, Signed.class)),
                Json.read(row.getString("chain"), Chain.class).certificates);
    }
}
