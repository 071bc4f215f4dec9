package io.coseal.node.record;

import io.coseal.node.audit.AuditEntry;
import io.coseal.wire.Bytes;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.ToBeSigned;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What a node knows of each serial of a built-in CA's key. */
record SerialIndex(RecordDatabase database) {
    /**
     * @param signed false for a draft, whose dates prove nothing: the service can plant one
     * @param forCa of a draft, only if this node has begun to sign it
     */
    record Known(Bytes id, boolean signed, boolean forCa, Optional<String> caller) {}

    /** @param certificateEnd empty unless the signed certificate is here */
    record Revoked(Revocation entry, Optional<Instant> certificateEnd) {}

    /** The caller that a signed certificate was first stored with stays. */
    void add(String key, ToBeSigned.Cert certificate, Known known) {
        String statement = """
                INSERT INTO certificate VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET signed = excluded.signed, for_ca = for_ca OR excluded.for_ca, caller = excluded.caller WHERE NOT signed""";
        database.write(
                statement,
                key,
                certificate.serial(),
                known.id,
                known.signed,
                known.forCa,
                certificate.notAfter(),
                known.caller);
    }

    /** More than one only if signing sets with no honest node in common were each given the serial. */
    List<Known> find(String key, String serial) {
        return database.list(
                row -> new Known(
                        Bytes.of(row.getBytes(1)),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        Optional.ofNullable(row.getString(4))),
                "SELECT id, signed, for_ca, caller FROM certificate WHERE key_name = ? AND serial = ?",
                key,
                serial);
    }

    List<String> caSerials(String key) {
        String query = "SELECT serial FROM certificate WHERE key_name = ? AND signed AND for_ca ORDER BY serial";
        return database.list(row -> row.getString(1), query, key);
    }

    Optional<Revocation> revocation(String key, String serial) {
        String query = "SELECT serial, time, reason FROM revocation WHERE key_name = ? AND serial = ?";
        return database.first(SerialIndex::revocationIn, query, key, serial);
    }

    void put(String key, Revocation entry) {
        database.write(
                "REPLACE INTO revocation VALUES (?, ?, ?, ?)",
                key,
                entry.serial(),
                entry.time(),
                entry.reason().code());
    }

    /** In the order of their serials. */
    List<Revoked> revoked(String key) {
        String query = """
                SELECT serial, time, reason,
                    (SELECT MAX(not_after) FROM certificate c WHERE c.key_name = r.key_name AND c.serial = r.serial AND signed)
                FROM revocation r WHERE key_name = ? ORDER BY serial""";
        return database.list(
                row -> new Revoked(
                        revocationIn(row),
                        row.getObject(4) == null
                                ? Optional.empty()
                                : Optional.of(Instant.ofEpochSecond(row.getLong(4)))),
                query,
                key);
    }

    void note(String key, String serial, AuditEntry line) {
        database.write("INSERT INTO history VALUES (?, ?, ?)", key, serial, line);
    }

    /** The first few, as a retry or a replay adds lines. */
    List<String> history(String key, String serial) {
        String query = "SELECT line FROM history WHERE key_name = ? AND serial = ? ORDER BY rowid LIMIT 16";
        return database.list(row -> row.getString(1), query, key, serial);
    }

    /** False if the order has been used for another certificate. */
    boolean useOrder(Bytes order, Bytes certificate, Instant expires, Instant now) {
        // Kept for a while longer, in case the clock is set back.
        database.write("DELETE FROM used_order WHERE expires < ?", now.minus(Duration.ofDays(1)));
        String statement = """
                INSERT INTO used_order VALUES (?, ?, ?) ON CONFLICT DO UPDATE
                SET expires = expires WHERE certificate = excluded.certificate""";
        return database.write(statement, order, certificate, expires) == 1;
    }

    private static Revocation revocationIn(ResultSet row) throws SQLException {
        return new Revocation(
                row.getString(1), Instant.ofEpochSecond(row.getLong(2)), RevocationReason.ofCode(row.getInt(3)));
    }
}
