package io.coseal.signer.store;

import static io.coseal.signer.store.Database.time;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.CrlNumbers;
import io.coseal.wire.x509.CrlPartitions;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The CAs, and what each of their generations last published. A generation is known by its key. */
@Component
public record CaRepository(Database database) {
    /** @param revision how many revocations the CA had recorded when this was made */
    public record StoredCrl(BigInteger number, long revision, Instant thisUpdate, Instant nextUpdate) {
        public Validity validity() {
            return new Validity(thisUpdate, nextUpdate);
        }
    }

    public record StoredResponder(Bytes certificate, SealedSecret privateKey) {}

    private record Chain(List<Bytes> certificates) {}

    /** Leaves out any whose row is damaged. */
    public List<CaGeneration> all() {
        return rows().readable();
    }

    public Database.Rows<CaGeneration> rows() {
        return database.listEach(CaRepository::readWithChain, "SELECT * FROM ca_generation ORDER BY ca, generation");
    }

    /** The newest first. */
    public List<CaGeneration> generationsOf(String ca) {
        String query = "SELECT * FROM ca_generation WHERE ca = ? ORDER BY generation DESC";
        return database.list(CaRepository::read, query, Text.requireName("a CA", ca));
    }

    public Optional<CaGeneration> findByKey(String key) {
        return database.first(CaRepository::read, "SELECT * FROM ca_generation WHERE key_name = ?", key);
    }

    /** Adds a generation with no certificate yet, unless its number or its key is taken. */
    public void reserve(String ca, int number, String key, Signed charter) {
        database.write("INSERT INTO ca (name) VALUES (?) ON CONFLICT DO NOTHING", ca);
        String statement = "INSERT INTO ca_generation VALUES (?, ?, ?, ?, NULL, ?, NULL, NULL) ON CONFLICT DO NOTHING";
        database.write(statement, ca, number, key, charter, new Chain(List.of()));
    }

    public void update(CaApi.Authority authority) {
        database.write(
                "UPDATE ca_generation SET charter = ?, installation = ?, chain = ?, recorded = NULL WHERE key_name = ?",
                authority.charter(),
                authority.installation(),
                new Chain(authority.chain()),
                authority.key());
    }

    /** Those that have changed since an entry was last made of them. */
    public List<CaGeneration> unrecorded() {
        return database.listEach(CaRepository::read, "SELECT * FROM ca_generation WHERE recorded IS NULL")
                .readable();
    }

    /** Those from before the nodes kept a record. */
    public List<CaGeneration> neverRecorded() {
        return database.listEach(CaRepository::read, "SELECT * FROM ca_generation WHERE recorded = 0")
                .readable();
    }

    /** Does nothing if the chain has changed again meanwhile. */
    public void markRecorded(CaGeneration generation, long sequence) {
        String statement = "UPDATE ca_generation SET recorded = ? WHERE key_name = ? AND chain = ?";
        database.write(
                statement,
                sequence,
                generation.key(),
                new Chain(generation.authority().chain()));
    }

    /**
     * Takes what the entry says, unless the row is newer, or its number or its key belongs elsewhere.
     *
     * @param certificates in place of the entry's chain. None never replace some, whichever is newer.
     */
    public void restore(Fact.Ca fact, List<Bytes> certificates) {
        String key = fact.key().name();
        Signed charter = fact.charter().proposal();
        Chain none = new Chain(List.of());
        database.write("INSERT INTO ca (name) VALUES (?) ON CONFLICT DO NOTHING", fact.name());
        String insert = "INSERT INTO ca_generation VALUES (?, ?, ?, ?, NULL, ?, NULL, ?) ON CONFLICT DO NOTHING";
        database.write(insert, fact.name(), fact.generation(), key, charter, none, fact.sequence());
        if (!certificates.isEmpty()) {
            String update = "UPDATE ca_generation SET charter = ?, installation = ?, chain = ?, recorded = ?"
                    + " WHERE key_name = ? AND ca = ? AND (recorded < ? OR chain = ?)";
            Chain chain = new Chain(certificates);
            database.write(
                    update,
                    charter,
                    fact.installation(),
                    chain,
                    fact.sequence(),
                    key,
                    fact.name(),
                    fact.sequence(),
                    none);
        }
    }

    public boolean mayPartition(String ca) {
        return SettingRepository.isDecided(
                database, new Act.PartitionCrls(ca).setting().orElseThrow());
    }

    public boolean isRetired(String ca) {
        return SettingRepository.isDecided(
                database, new Act.RetireCa(ca).setting().orElseThrow());
    }

    public boolean isKeyDeleted(CaGeneration generation) {
        return SettingRepository.isDecided(database, Act.DeleteKey.settingOf(generation.key()));
    }

    /** The highest partition that has a certificate of this CA, or 0. */
    public int partitions(String ca) {
        if (!mayPartition(ca)) {
            return 0;
        }
        String query =
                "SELECT serial FROM certificate WHERE serial BETWEEN ? AND ? AND authority = ? AND LENGTH(serial) = 40 ORDER BY serial DESC LIMIT 1";
        return database.first(
                        row -> CrlPartitions.ofSerial(row.getString(1)),
                        query,
                        CrlPartitions.lowestSerialIn(1),
                        CrlPartitions.lowestSerialIn(CrlPartitions.MOST + 1),
                        ca)
                .orElse(0);
    }

    /** Rises whenever the series needs a new CRL. The main one may list all of the CA's revocations. */
    public long revision(CrlSeries series) {
        String query = "SELECT COALESCE(MAX(revision), 0) FROM crl_partition WHERE ca = ? AND number = ?";
        return series.partition() == 0
                ? revision(series.issuer().ca())
                : database.number(query, series.issuer().ca(), series.partition());
    }

    public long revision(String ca) {
        return database.number("SELECT revision FROM ca WHERE name = ?", ca);
    }

    /** Within a transaction. It holds off revocations until that ends, so a higher number never lists less. */
    public BigInteger nextCrlNumber(String ca) {
        database.write("UPDATE ca SET revision = revision WHERE name = ?", ca);
        BigInteger next = database.first(
                        row -> CrlNumbers.fromText(row.getString(1)),
                        "SELECT last_crl_number FROM ca WHERE name = ?",
                        ca)
                .orElseThrow()
                .add(BigInteger.ONE);
        skipCrlNumbers(ca, next);
        return next;
    }

    /** The next CRL is made at once, with a number above this one. */
    public void continueAfter(String ca, BigInteger number) {
        skipCrlNumbers(ca, number);
        database.write("UPDATE ca SET revision = revision + 1 WHERE name = ?", ca);
    }

    public void skipCrlNumbers(String ca, BigInteger upTo) {
        database.write(
                "UPDATE ca SET last_crl_number = ? WHERE name = ? AND COALESCE(last_crl_number, '') < ?",
                upTo,
                ca,
                upTo);
    }

    /** False if a claim was made less than its lifetime before or after now. One further ahead is from a clock that was wrong. */
    public boolean claimCrl(String ca, Instant now, Duration lifetime) {
        String statement = "UPDATE ca SET crl_claimed = ? WHERE name = ? AND ABS(crl_claimed - ?) >= ?";
        return database.write(statement, now.toEpochMilli(), ca, now.toEpochMilli(), lifetime.toMillis()) == 1;
    }

    public boolean isCrlClaimed(String ca, Instant now, Duration lifetime) {
        String query = "SELECT COUNT(*) FROM ca WHERE name = ? AND ABS(crl_claimed - ?) < ?";
        return database.number(query, ca, now.toEpochMilli(), lifetime.toMillis()) > 0;
    }

    public void releaseCrl(String ca, Instant claimed) {
        database.write("UPDATE ca SET crl_claimed = 0 WHERE name = ? AND crl_claimed = ?", ca, claimed.toEpochMilli());
    }

    public Optional<StoredCrl> crl(String key) {
        return crl(key, 0);
    }

    public Optional<StoredCrl> crl(String key, int partition) {
        return database.first(
                row -> new StoredCrl(
                        CrlNumbers.fromText(row.getString(1)),
                        row.getLong(2),
                        time(row, "this_update"),
                        time(row, "next_update")),
                "SELECT number, revision, this_update, next_update FROM latest_crl WHERE key_name = ? AND part = ?",
                key,
                partition);
    }

    public Optional<Bytes> crlBytes(String key, int partition) {
        return database.first(
                row -> Bytes.of(row.getBytes(1)),
                "SELECT der FROM latest_crl WHERE key_name = ? AND part = ?",
                key,
                partition);
    }

    /** Does nothing if another replica has stored a later one. */
    public void putCrl(String key, int partition, StoredCrl crl, Bytes der) {
        String statement = """
            INSERT INTO latest_crl VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key_name, part) DO UPDATE SET number = excluded.number,
                revision = excluded.revision, this_update = excluded.this_update, next_update = excluded.next_update,
                der = excluded.der WHERE latest_crl.number < excluded.number""";
        database.write(statement, key, partition, crl.number, crl.revision, crl.thisUpdate, crl.nextUpdate, der);
    }

    public void stageCrl(String key, Bytes der) {
        database.write(
                "INSERT INTO staged_crl VALUES (?, ?) ON CONFLICT (key_name) DO UPDATE SET der = excluded.der",
                key,
                der);
    }

    public Optional<Bytes> stagedCrl(String key) {
        return database.first(row -> Bytes.of(row.getBytes(1)), "SELECT der FROM staged_crl WHERE key_name = ?", key);
    }

    public void unstageCrl(String key) {
        database.write("DELETE FROM staged_crl WHERE key_name = ?", key);
    }

    public Optional<StoredResponder> responder(String key) {
        String query = "SELECT responder FROM ca_generation WHERE key_name = ? AND responder IS NOT NULL";
        return database.first(row -> Json.read(row.getString(1), StoredResponder.class), query, key);
    }

    public void putResponder(String key, StoredResponder responder) {
        database.write("UPDATE ca_generation SET responder = ? WHERE key_name = ?", responder, key);
    }

    private static CaGeneration readWithChain(ResultSet row) throws SQLException {
        CaGeneration generation = read(row);
        if (generation.isCertified()) {
            generation.authority().certificates();
        }
        return generation;
    }

    private static CaGeneration read(ResultSet row) throws SQLException {
        CaApi.Authority authority = new CaApi.Authority(
                row.getString("ca"),
                row.getString("key_name"),
                Json.read(row.getString("charter"), Signed.class),
                Database.json(row, "installation", Signed.class),
                Json.read(row.getString("chain"), Chain.class).certificates);
        return new CaGeneration(row.getInt("generation"), authority);
    }
}
