package io.coseal.signer.store;

import io.coseal.wire.Bytes;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.ToBeSigned;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.bouncycastle.asn1.x500.X500Name;
import org.springframework.stereotype.Component;

/** The revocations, which are columns of the certificates' rows. */
@Component
public record RevocationRepository(Database database) {
    /** The profile of a row that stands for a revoked serial of which nothing else is known. */
    public static final String INHERITED = "inherited";

    private static final String SELECT =
            "SELECT serial, revoked_at, reason, invalid_since, released_at FROM certificate WHERE ";

    /** All that OCSP says of a serial that has a signed certificate, or is or was revoked. */
    public record Standing(Optional<Revocation> revocation) {}

    /** Merges each with what is stored, and adds a row for a serial that has none. */
    public void add(CaGeneration issuer, Collection<Revocation> entries) {
        String ca = issuer.ca();
        Instant latestExpiry =
                issuer.isCertified() ? issuer.certificate().getNotAfter().toInstant() : Instant.EPOCH;
        database.durably(() -> {
            // Locks the CA's row first, as a CRL in the making does.
            database.write("UPDATE ca SET revision = revision WHERE name = ?", ca);
            List<Revocation> changed = entries.stream()
                    .filter(entry -> merge(ca, entry, latestExpiry))
                    .toList();
            changed.stream()
                    .mapToInt(entry -> CrlPartitions.ofSerial(entry.serial()))
                    .filter(partition -> partition != 0)
                    .distinct()
                    .forEach(partition -> database.write(
                            "INSERT INTO crl_partition VALUES (?, ?, 1) ON CONFLICT (ca, number) DO UPDATE SET revision = crl_partition.revision + 1",
                            ca,
                            partition));
            return database.write("UPDATE ca SET revision = revision + ? WHERE name = ?", changed.size(), ca);
        });
    }

    public Optional<Standing> standing(String ca, String serial) {
        return database.first(
                row -> new Standing(read(row).filter(Revocation::isInForce)),
                SELECT
                        + "authority = ? AND serial = ? AND (signature IS NOT NULL OR revoked_at IS NOT NULL OR released_at IS NOT NULL)",
                ca,
                serial);
    }

    /** Empty unless the certificate itself is on record. */
    public Optional<X500Name> issuerNameIn(String ca, String serial) {
        String query =
                "SELECT to_be_signed FROM certificate WHERE authority = ? AND serial = ? AND signature IS NOT NULL";
        return database.first(
                row -> ToBeSigned.Cert.onRecord(Bytes.of(row.getBytes(1))).tbs().getIssuer(), query, ca, serial);
    }

    /** The release of a hold too. */
    public Optional<Revocation> find(String ca, String serial) {
        return select("authority = ? AND serial = ?", ca, serial).stream().findFirst();
    }

    /**
     * The nodes let an entry go only if they hold the signed certificate, so one without a signature never expires.
     *
     * @param partition empty for all
     */
    public List<Revocation> expiringAfter(String ca, OptionalInt partition, Instant time) {
        String inForce = "authority = ? AND revoked_at >= ? AND (not_after >= ? OR signature IS NULL)";
        int number = partition.orElse(0);
        List<Revocation> found = number == 0
                ? select(inForce, ca, Long.MIN_VALUE, time)
                : select(
                        inForce + " AND serial BETWEEN ? AND ?",
                        ca,
                        Long.MIN_VALUE,
                        time,
                        CrlPartitions.lowestSerialIn(number),
                        CrlPartitions.lowestSerialIn(number + 1));
        return found.stream()
                .filter(entry -> partition.isEmpty() || CrlPartitions.ofSerial(entry.serial()) == number)
                .toList();
    }

    public long countExpiringAfter(String ca, Instant time) {
        return database.number(
                "SELECT COUNT(*) FROM certificate WHERE authority = ? AND revoked_at >= ? AND not_after >= ?",
                ca,
                Long.MIN_VALUE,
                time);
    }

    /** Those in force. */
    public List<Revocation> all(String ca) {
        return expiringAfter(ca, OptionalInt.empty(), Instant.MIN);
    }

    private boolean merge(String ca, Revocation entry, Instant latestExpiry) {
        Optional<Revocation> before = find(ca, entry.serial());
        if (before.filter(stored -> stored.covers(entry)).isPresent()) {
            return false;
        }
        Revocation after = before.orElse(entry).merge(entry);
        if (!update(ca, after)) {
            String insert = """
                INSERT INTO certificate (authority, serial, subject, names, search, profile, not_before, not_after, digest, to_be_signed)
                VALUES (?, ?, '', '{"names":[]}', '', ?, 0, ?, ?, ?)""";
            database.write(insert, ca, after.serial(), INHERITED, latestExpiry, Bytes.EMPTY, Bytes.EMPTY);
            update(ca, after);
        }
        return true;
    }

    private boolean update(String ca, Revocation state) {
        Optional<Revocation> inForce = Optional.of(state).filter(Revocation::isInForce);
        return database.write(
                        "UPDATE certificate SET revoked_at = ?, reason = ?, invalid_since = ?, released_at = ? WHERE authority = ? AND serial = ?",
                        inForce.map(Revocation::time),
                        inForce.map(entry -> entry.reason().code()),
                        state.invalidSince(),
                        Optional.of(state.time()).filter(any -> inForce.isEmpty()),
                        ca,
                        state.serial())
                == 1;
    }

    private List<Revocation> select(String condition, Object... values) {
        return database.list(RevocationRepository::read, SELECT + condition, values).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static Optional<Revocation> read(ResultSet row) throws SQLException {
        String serial = row.getString(1);
        Optional<Instant> revoked = Database.timeIfAny(row, "revoked_at");
        return revoked.isPresent()
                ? Optional.of(new Revocation(
                        serial,
                        revoked.get(),
                        RevocationReason.ofCode(row.getInt(3)),
                        Database.timeIfAny(row, "invalid_since")))
                : Database.timeIfAny(row, "released_at")
                        .map(time -> new Revocation(serial, time, RevocationReason.RELEASED));
    }
}
