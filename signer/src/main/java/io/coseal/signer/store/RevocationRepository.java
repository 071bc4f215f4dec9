package io.coseal.signer.store;

import io.coseal.wire.Bytes;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** The revocations, which are columns of the certificates' rows. */
@Component
public record RevocationRepository(Database database) {
    /** The profile of a row that stands for a revoked serial of which nothing else is known. */
    public static final String INHERITED = "inherited";

    /** All that OCSP says of a serial that has a signed certificate, or is revoked. */
    public record Standing(Optional<Revocation> revocation) {}

    /** Merges each with what is stored, and adds a row for a serial that has none. */
    public void add(CaGeneration issuer, Collection<Revocation> entries) {
        String ca = issuer.ca();
        Instant latestExpiry =
                issuer.isCertified() ? issuer.certificate().getNotAfter().toInstant() : Instant.EPOCH;
        database.durably(() -> {
            // Locks the CA's row first, as a CRL in the making does.
            database.write("UPDATE ca SET revision = revision WHERE name = ?", ca);
            int changed = entries.stream()
                    .mapToInt(entry -> merge(ca, entry, latestExpiry))
                    .sum();
            return database.write("UPDATE ca SET revision = revision + ? WHERE name = ?", changed, ca);
        });
    }

    public Optional<Standing> standing(String ca, String serial) {
        return database.first(
                row -> new Standing(row.getObject("revoked_at") == null ? Optional.empty() : Optional.of(read(row))),
                "SELECT serial, revoked_at, reason FROM certificate WHERE authority = ? AND serial = ? AND (signature IS NOT NULL OR revoked_at IS NOT NULL)",
                ca,
                serial);
    }

    public Optional<Revocation> find(String ca, String serial) {
        return select("authority = ? AND serial = ? AND revoked_at IS NOT NULL", ca, serial).stream()
                .findFirst();
    }

    /** The nodes let an entry go only if they hold the signed certificate, so one without a signature never expires. */
    public List<Revocation> expiringAfter(String ca, Instant time) {
        return select(
                "authority = ? AND revoked_at >= ? AND (not_after >= ? OR signature IS NULL)",
                ca,
                Long.MIN_VALUE,
                time);
    }

    public List<Revocation> all(String ca) {
        return expiringAfter(ca, Instant.MIN);
    }

    private int merge(String ca, Revocation entry, Instant latestExpiry) {
        Optional<Revocation> before = find(ca, entry.serial());
        if (before.filter(stored -> stored.covers(entry)).isPresent()) {
            return 0;
        }
        Revocation after = before.orElse(entry).merge(entry);
        int code = after.reason().code();
        String update = "UPDATE certificate SET revoked_at = ?, reason = ? WHERE authority = ? AND serial = ?";
        if (database.write(update, after.time(), code, ca, after.serial()) == 0) {
            String insert = """
                    INSERT INTO certificate (authority, serial, subject, names, search, profile, not_before, not_after, digest,
                        to_be_signed, revoked_at, reason) VALUES (?, ?, '', '{"names":[]}', '', ?, 0, ?, ?, ?, ?, ?)""";
            database.write(
                    insert, ca, after.serial(), INHERITED, latestExpiry, Bytes.EMPTY, Bytes.EMPTY, after.time(), code);
        }
        return 1;
    }

    private List<Revocation> select(String condition, Object... values) {
        return database.list(
                RevocationRepository::read,
                "SELECT serial, revoked_at, reason FROM certificate WHERE " + condition,
                values);
    }

    private static Revocation read(ResultSet row) throws SQLException {
        return new Revocation(
                row.getString(1), Database.time(row, "revoked_at"), RevocationReason.ofCode(row.getInt(3)));
    }
}
