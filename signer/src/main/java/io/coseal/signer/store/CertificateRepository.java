package io.coseal.signer.store;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** Every certificate that a CA has asked its nodes to sign. A row is written before they are asked. */
public final class CertificateRepository {
    private static final String SUMMARY =
            "id, serial, subject, names, profile, not_before, not_after, digest, revoked_at, reason, signature IS NOT NULL AS signed";

    /** What makes a retry the same request: the caller's key, and a digest of all that was asked for. */
    public record Retry(String key, Bytes digest) {}

    public record Row(
            CaApi.Summary summary, Bytes toBeSigned, Optional<Bytes> signature, Optional<Bytes> requestDigest) {}

    public record Revoked(BigInteger serial, Instant time, RevocationReason reason) {}

    public record Recent(String ca, CaApi.Summary summary) {}

    private record AlternativeNames(List<String> names) {}

    private final Database database;

    public CertificateRepository(Database database) {
        this.database = database;
    }

    /** False if the CA has a row with this serial, or with this retry key, already. */
    public boolean add(String authority, ToBeSigned.Cert certificate, String profile, Optional<Retry> retry) {
        TBSCertificate tbs = certificate.tbs();
        byte[] encoded = Der.encode(tbs);
        String subject = Text.printable(Names.format(tbs.getSubject()));
        List<String> names = certificate.alternativeNames().stream()
                .map(GeneralNameText::of)
                .map(Text::printable)
                .toList();
        return database.write(
                        """
        INSERT INTO certificate (authority, serial, subject, names, search, profile, not_before, not_after,
            digest, to_be_signed, retry_key, retry_digest)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
                        authority,
                        Serials.hex(tbs.getSerialNumber().getValue()),
                        subject,
                        Json.write(new AlternativeNames(names)),
                        (subject + "\n" + String.join("\n", names)).toLowerCase(Locale.ROOT),
                        profile,
                        tbs.getStartDate().getDate().toInstant().getEpochSecond(),
                        tbs.getEndDate().getDate().toInstant().getEpochSecond(),
                        Bytes.digestOf(encoded).toArray(),
                        encoded,
                        retry.map(Retry::key).orElse(null),
                        retry.map(same -> same.digest.toArray()).orElse(null))
                == 1;
    }

    /** The first signature stays, so that two callers with one retry key get the same bytes. */
    public void complete(String authority, String serial, Bytes signature) {
        database.write(
                "UPDATE certificate SET signature = ? WHERE authority = ? AND serial = ? AND signature IS NULL",
                signature.toArray(),
                authority,
                serial);
    }

    /** Marks a row that another caller is working on too, so that {@link #discard} leaves it. */
    public boolean resume(String authority, String serial) {
        return database.write(
                        "UPDATE certificate SET resumed = TRUE WHERE authority = ? AND serial = ?", authority, serial)
                == 1;
    }

    /** Only for a row that the caller made, and that is sure not to have been signed. */
    public void discard(String authority, String serial) {
        database.write(
                "DELETE FROM certificate WHERE authority = ? AND serial = ? AND signature IS NULL AND NOT resumed",
                authority,
                serial);
    }

    public Optional<Row> find(String authority, String serial) {
        return findBy("serial", authority, serial);
    }

    public Optional<Row> findRetry(String authority, String key) {
        return findBy("retry_key", authority, key);
    }

    /** In the order of issue. */
    public List<CaApi.Summary> search(String authority, CaApi.Filter filter, long after, int limit) {
        StringBuilder where = new StringBuilder("authority = :authority AND id > :after");
        filter.serial().ifPresent(serial -> where.append(" AND serial = :serial"));
        filter.name().ifPresent(name -> where.append(" AND POSITION(:name IN search) > 0"));
        filter.expiresBefore().ifPresent(time -> where.append(" AND not_after < :before"));
        filter.status()
                .ifPresent(status -> where.append(
                        switch (status) {
                            case REVOKED -> " AND revoked_at IS NOT NULL";
                            case UNFINISHED -> " AND revoked_at IS NULL AND signature IS NULL";
                            case EXPIRED -> " AND revoked_at IS NULL AND signature IS NOT NULL AND not_after < :now";
                            case VALID -> " AND revoked_at IS NULL AND signature IS NOT NULL AND not_after >= :now";
                        }));
        return database.sql()
                .sql("SELECT " + SUMMARY + " FROM certificate WHERE " + where + " ORDER BY id LIMIT :limit")
                .param("authority", authority)
                .param("after", after)
                .param("limit", limit)
                .param("now", Instant.now().getEpochSecond())
                .param(
                        "serial",
                        filter.serial().map(Serials::parse).map(Serials::hex).orElse(""))
                .param("name", Text.printable(filter.name().orElse("")).toLowerCase(Locale.ROOT))
                .param("before", filter.expiresBefore().orElse(Instant.EPOCH).getEpochSecond())
                .query(CertificateRepository::summary)
                .list();
    }

    /** Of all CAs, the newest first. */
    public List<Recent> recent(int limit) {
        return database.sql()
                .sql("SELECT authority, " + SUMMARY + " FROM certificate ORDER BY id DESC LIMIT ?")
                .param(limit)
                .query((row, number) -> new Recent(row.getString("authority"), summary(row, number)))
                .list();
    }

    /** The first revocation stands, except that a later one may say that the key was compromised. */
    public void revoke(String authority, String serial, RevocationReason reason) {
        database.durably(() -> {
            // The CA's row first, as a CRL in the making locks it first too.
            database.sql()
                    .sql("SELECT name FROM authority WHERE name = ? FOR UPDATE")
                    .param(authority)
                    .query(String.class)
                    .single();
            int changed = database.sql()
                    .sql("""
        UPDATE certificate SET revoked_at = COALESCE(revoked_at, ?), reason = ?
        WHERE authority = ? AND serial = ? AND (revoked_at IS NULL OR (? AND reason <> ?))""")
                    .params(
                            Instant.now().getEpochSecond(),
                            reason.code(),
                            authority,
                            serial,
                            reason == RevocationReason.KEY_COMPROMISE,
                            reason.code())
                    .update();
            return database.sql()
                    .sql("UPDATE authority SET revision = revision + ? WHERE name = ?")
                    .params(changed, authority)
                    .update();
        });
    }

    /** Adds revoked serials of which nothing else is known. A serial that is on record is left as it is. */
    public void inherit(String authority, List<Revoked> entries, Instant latestExpiry) {
        database.durably(() -> {
            database.sql()
                    .sql("UPDATE authority SET revision = revision + 1 WHERE name = ?")
                    .param(authority)
                    .update();
            return entries.stream()
                    .mapToInt(entry -> database.sql()
                            .sql("""
        INSERT INTO certificate (authority, serial, subject, names, search, profile, not_before, not_after,
            digest, to_be_signed, revoked_at, reason)
        VALUES (?, ?, '', ?, '', 'inherited', 0, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""")
                            .params(
                                    authority,
                                    Serials.hex(entry.serial),
                                    Json.write(new AlternativeNames(List.of())),
                                    latestExpiry.getEpochSecond(),
                                    new byte[0],
                                    new byte[0],
                                    entry.time.getEpochSecond(),
                                    entry.reason.code())
                            .update())
                    .sum();
        });
    }

    public List<Revoked> revoked(String authority, Instant expiringAfter) {
        return database.sql()
                .sql(
                        "SELECT serial, revoked_at, reason FROM certificate WHERE authority = ? AND revoked_at >= 0 AND not_after >= ?")
                .params(authority, expiringAfter.getEpochSecond())
                .query((row, number) -> new Revoked(
                        new BigInteger(row.getString(1), 16),
                        Instant.ofEpochSecond(row.getLong(2)),
                        RevocationReason.ofCode(row.getInt(3))))
                .list();
    }

    /** Whether some CA of this service issued the certificate, and has revoked it. */
    public boolean isRevoked(TBSCertificate tbs) {
        return database.sql()
                        .sql(
                                "SELECT COUNT(*) FROM certificate WHERE serial = ? AND digest = ? AND revoked_at IS NOT NULL")
                        .params(
                                Serials.hex(tbs.getSerialNumber().getValue()),
                                Bytes.digestOf(Der.encode(tbs)).toArray())
                        .query(Long.class)
                        .single()
                > 0;
    }

    private Optional<Row> findBy(String column, String authority, String value) {
        return database.sql()
                .sql("SELECT " + SUMMARY
                        + ", to_be_signed, signature, retry_digest FROM certificate WHERE authority = ? AND " + column
                        + " = ?")
                .params(authority, value)
                .query((row, number) -> new Row(
                        summary(row, number),
                        Bytes.of(row.getBytes("to_be_signed")),
                        Database.bytes(row, "signature"),
                        Database.bytes(row, "retry_digest")))
                .optional();
    }

    private static CaApi.Summary summary(ResultSet row, int number) throws SQLException {
        boolean revoked = row.getObject("revoked_at") != null;
        Instant notAfter = Database.time(row, "not_after");
        CaApi.Status status =
                notAfter.getEpochSecond() < Instant.now().getEpochSecond() ? CaApi.Status.EXPIRED : CaApi.Status.VALID;
        if (revoked) {
            status = CaApi.Status.REVOKED;
        } else if (!row.getBoolean("signed")) {
            status = CaApi.Status.UNFINISHED;
        }
        return new CaApi.Summary(
                row.getString("serial"),
                status,
                row.getString("subject"),
                Json.readLarge(row.getString("names"), AlternativeNames.class).names,
                row.getString("profile"),
                Database.time(row, "not_before"),
                notAfter,
                revoked ? Optional.of(Database.time(row, "revoked_at")) : Optional.empty(),
                revoked ? Optional.of(RevocationReason.ofCode(row.getInt("reason"))) : Optional.empty(),
                row.getLong("id"),
                Bytes.of(row.getBytes("digest")));
    }
}
