package io.coseal.node.record;

import io.coseal.node.audit.AuditEntry;
import io.coseal.wire.Bytes;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.ToBeSigned;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a node knows of each serial of a built-in CA. A question about one key is answered for all of its CA's. */
record SerialIndex(RecordDatabase database) {
    private static final String OF_THE_CA = "key_name IN (SELECT other FROM sibling WHERE key_name = ?)";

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
        noteIfCompromised(key, certificate.serial());
    }

    /** More than one only if signing sets with no honest node in common were each given the serial. */
    List<Known> find(String key, String serial) {
        return database.list(
                row -> new Known(
                        Bytes.of(row.getBytes(1)),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        Optional.ofNullable(row.getString(4))),
                "SELECT id, signed, for_ca, caller FROM certificate WHERE " + OF_THE_CA + " AND serial = ?",
                key,
                serial);
    }

    List<String> caSerials(String key) {
        String query = "SELECT serial FROM certificate WHERE " + OF_THE_CA + " AND signed AND for_ca ORDER BY serial";
        return database.list(row -> row.getString(1), query, key);
    }

    /** A released hold too. */
    Optional<Revocation> revocation(String key, String serial) {
        String query = "SELECT serial, time, reason, invalid_since FROM revocation WHERE " + OF_THE_CA
                + " AND serial = ? ORDER BY key_name";
        return database.list(SerialIndex::revocationIn, query, key, serial).stream()
                .reduce(Revocation::merge);
    }

    void put(String key, Revocation entry) {
        database.write(
                "REPLACE INTO revocation VALUES (?, ?, ?, ?, ?)",
                key,
                entry.serial(),
                entry.time(),
                entry.reason().code(),
                entry.invalidSince());
        if (entry.reason().gravity() > 0) {
            noteIfCompromised(key, entry.serial());
        }
    }

    /** Those in force, in the order of their serials. With no partition, of all. */
    Collection<Revoked> revoked(String key, OptionalInt partition) {
        String query = "SELECT serial, time, reason, invalid_since, (SELECT MAX(not_after) FROM certificate c WHERE "
                + OF_THE_CA + " AND c.serial = r.serial AND signed) FROM revocation r WHERE " + OF_THE_CA
                + " AND serial BETWEEN ? AND ? ORDER BY key_name";
        int number = partition.orElse(0);
        SortedMap<String, Revoked> bySerial = new TreeMap<>();
        database.list(
                        row -> new Revoked(revocationIn(row), timeIn(row, 5)),
                        query,
                        key,
                        key,
                        number == 0 ? "" : CrlPartitions.lowestSerialIn(number),
                        number == 0 ? "z" : CrlPartitions.lowestSerialIn(number + 1))
                .forEach(found -> bySerial.merge(
                        found.entry.serial(), found, (a, b) -> new Revoked(a.entry.merge(b.entry), a.certificateEnd)));
        bySerial.values()
                .removeIf(found -> !found.entry.isInForce()
                        || (partition.isPresent() && CrlPartitions.ofSerial(found.entry.serial()) != number));
        return bySerial.values();
    }

    /** The ids of this key's own certificates that have not expired, the longest lived first. */
    List<Bytes> unexpired(String key, Instant now) {
        String query =
                "SELECT id FROM certificate WHERE key_name = ? AND signed AND not_after >= ? ORDER BY not_after DESC";
        return database.list(row -> Bytes.of(row.getBytes(1)), query, key, now);
    }

    void note(String key, String serial, AuditEntry line) {
        database.write("INSERT INTO history VALUES (?, ?, ?)", key, serial, line);
    }

    /** The first few, as a retry or a replay adds lines. */
    List<String> history(String key, String serial) {
        String query = "SELECT line FROM history WHERE " + OF_THE_CA + " AND serial = ? ORDER BY rowid LIMIT 16";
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

    /** The certificate and its revocation may come in either order. */
    private void noteIfCompromised(String key, String serial) {
        if (revocation(key, serial)
                .filter(entry -> entry.reason().gravity() > 0)
                .isPresent()) {
            find(key, serial).stream()
                    .filter(Known::signed)
                    .forEach(known -> database.write("INSERT OR IGNORE INTO compromised VALUES (?, NULL)", known.id));
        }
    }

    private static Revocation revocationIn(ResultSet row) throws SQLException {
        return new Revocation(
                row.getString(1),
                Instant.ofEpochSecond(row.getLong(2)),
                RevocationReason.ofCode(row.getInt(3)),
                timeIn(row, 4));
    }

    private static Optional<Instant> timeIn(ResultSet row, int column) throws SQLException {
        return row.getObject(column) == null
                ? Optional.empty()
                : Optional.of(Instant.ofEpochSecond(row.getLong(column)));
    }
}
