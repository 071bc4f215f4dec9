package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.CrlNumbers;
import io.coseal.wire.x509.SignedCrl;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** A node's copy of the record: the entries, and each key's latest CRL. */
public record EntryStore(RecordDatabase database) implements RecordSet {
    @Override
    public List<Bytes> ids(Bucket bucket) {
        String query = "SELECT id FROM entry WHERE kind = ? AND id BETWEEN ? AND ? ORDER BY id";
        return database.list(
                row -> Bytes.of(row.getBytes(1)), query, bucket.kind().name(), bucket.lowestId(), bucket.highestId());
    }

    @Override
    public Optional<Entry> find(Entry.Kind kind, Bytes id) {
        String query = "SELECT body FROM entry WHERE kind = ? AND id = ?";
        return database.first(row -> Json.read(row.getString(1), Entry.class), query, kind.name(), id);
    }

    Optional<ToBeSigned.Cert> certificate(Bytes id) {
        return find(Entry.Kind.CERTIFICATE, id)
                .map(entry -> ToBeSigned.Cert.onRecord(((Entry.Issued) entry).toBeSigned()));
    }

    boolean has(Entry entry) {
        String query = "SELECT 1 FROM entry WHERE kind = ? AND id = ?";
        return database.first(row -> true, query, entry.kind().name(), entry.id())
                .isPresent();
    }

    void add(Entry entry) {
        database.write(
                "INSERT OR IGNORE INTO entry VALUES (?, ?, ?)", entry.kind().name(), entry.id(), entry);
    }

    void removeDraft(Bytes id) {
        database.write("DELETE FROM entry WHERE kind = ? AND id = ?", Entry.Kind.DRAFT.name(), id);
    }

    public List<CrlState> crlStates() {
        String query = "SELECT key_name, crl.number, crl_begun.number FROM crl_begun LEFT JOIN crl USING (key_name)";
        return database.list(
                row -> new CrlState(
                        row.getString(1), CrlNumbers.fromText(row.getString(2)), CrlNumbers.fromText(row.getString(3))),
                query);
    }

    BigInteger latestCrlNumber(String key) {
        return database.first(
                        row -> CrlNumbers.fromText(row.getString(1)), "SELECT number FROM crl WHERE key_name = ?", key)
                .orElse(BigInteger.ZERO);
    }

    public SignedCrl latestCrl(String key) {
        return database.first(
                        row -> new SignedCrl(Bytes.of(row.getBytes(1)), Bytes.of(row.getBytes(2))),
                        "SELECT to_be_signed, signature FROM crl WHERE key_name = ?",
                        key)
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no CRL of key " + Text.brief(key)));
    }

    /** A retry may sign the very same bytes again. */
    boolean mayBeginCrl(String key, BigInteger number, Bytes digest) {
        String query = "SELECT 1 FROM crl_begun WHERE key_name = ? AND number >= ? AND digest <> ?";
        return database.first(row -> true, query, key, number, digest).isEmpty();
    }

    void beginCrl(String key, BigInteger number, Bytes digest) {
        String statement = """
                INSERT INTO crl_begun VALUES (?, ?, ?) ON CONFLICT DO UPDATE
                SET number = excluded.number, digest = excluded.digest WHERE number < excluded.number""";
        database.write(statement, key, number, digest);
    }

    /** Does nothing if a later one is here. */
    void putCrl(String key, BigInteger number, SignedCrl crl) {
        database.durably(() -> {
            if (number.compareTo(latestCrlNumber(key)) > 0) {
                beginCrl(key, number, Bytes.digestOf(crl.toBeSigned().toArray()));
                database.write("REPLACE INTO crl VALUES (?, ?, ?, ?)", key, number, crl.signature(), crl.toBeSigned());
            }
        });
    }
}
