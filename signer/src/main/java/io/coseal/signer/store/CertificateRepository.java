package io.coseal.signer.store;

import static java.util.stream.Collectors.joining;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.AlternativeNames;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** Every certificate that a CA has asked its nodes to sign. A row is written before they are asked. */
@Component
public record CertificateRepository(Database database, Clock clock) {

    /** What makes a retry the same request: the caller's key, and a digest of all that was asked for. */
    public record IdempotencyKey(String key, Bytes digest) {}

    /** Who had it signed, with which key of which CA. */
    public record Provenance(String ca, String key, String profile, Optional<String> caller) {}

    public record Row(
            CaApi.Summary summary,
            String key,
            Bytes toBeSigned,
            Optional<Bytes> signature,
            Optional<Bytes> requestDigest) {}

    public record Recent(String ca, CaApi.Summary summary) {}

    private record StoredNames(List<String> names) {}

    /** False if the CA has a row with this serial, or with this retry key, already. */
    public boolean add(ToBeSigned.Cert certificate, Provenance origin, Optional<IdempotencyKey> retry) {
        TBSCertificate tbs = certificate.tbs();
        byte[] encoded = Der.encode(tbs);
        String subject = Text.printable(Names.format(tbs.getSubject()));
        List<String> names =
                certificate.alternativeNameTexts().stream().map(Text::printable).toList();
        int added = database.write(
                """
        INSERT INTO certificate (authority, serial, subject, names, search, profile, not_before, not_after,
            digest, to_be_signed, retry_key, retry_digest, key_name, caller)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
                origin.ca,
                certificate.serial(),
                subject,
                new StoredNames(names),
                Stream.of(
                                Stream.of(subject),
                                names.stream(),
                                certificate.alternativeNames().stream()
                                        .flatMap(name -> AlternativeNames.upnIn(name).stream())
                                        .map(Text::printable))
                        .flatMap(texts -> texts)
                        .collect(joining("\n"))
                        .toLowerCase(Locale.ROOT),
                origin.profile,
                certificate.notBefore(),
                certificate.notAfter(),
                Bytes.digestOf(encoded),
                encoded,
                retry.map(IdempotencyKey::key),
                retry.map(IdempotencyKey::digest),
                origin.key,
                origin.caller);
        return added == 1;
    }

    /** The first signature stays, so that two callers with one retry key get the same bytes. */
    public void complete(String authority, String serial, Bytes signature) {
        String statement =
                "UPDATE certificate SET signature = ? WHERE authority = ? AND serial = ? AND signature IS NULL";
        database.write(statement, signature, authority, serial);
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
        return findWhere("authority = ? AND serial = ?", authority, serial);
    }

    public Optional<Row> findRetry(String authority, String key) {
        return findWhere("authority = ? AND retry_key = ?", authority, key);
    }

    /** Of any CA. */
    public Optional<Row> findSigned(Bytes digest) {
        return findWhere("digest = ? AND signature IS NOT NULL", digest);
    }

    /** Takes out a row that has no signature, to make way for what the nodes have under its serial. */
    public void removeUnsigned(String authority, String serial) {
        database.write(
                "DELETE FROM certificate WHERE authority = ? AND serial = ? AND signature IS NULL", authority, serial);
    }

    /** In the order in which they were stored. */
    public List<CaApi.Summary> search(String authority, CaApi.Filter filter, long after, int limit) {
        Map<String, Object> terms = new LinkedHashMap<>(Map.of("authority = ?", authority, "id > ?", after));
        filter.serial().ifPresent(serial -> terms.put("serial = ?", Serials.canonical(serial)));
        filter.name()
                .filter(name -> !name.isEmpty())
                .map(name -> Text.printable(name).toLowerCase(Locale.ROOT))
                .ifPresent(name -> terms.put("REPLACE(search, ?, '') <> search", name));
        filter.expiresBefore().ifPresent(time -> terms.put("not_after < ?", time));
        filter.status().ifPresent(status -> terms.put(status() + " = ?", status.name()));
        String query = select("WHERE " + String.join(" AND ", terms.keySet()) + " ORDER BY id LIMIT " + limit);
        return database.list(
                CertificateRepository::summary, query, terms.values().toArray());
    }

    /** One of the generation's certificates that its CRLs still have to speak of: not the CA's own, nor its responder's. */
    public Optional<CaApi.Summary> anyUnexpired(CaGeneration issuer) {
        String query = select(
                "WHERE authority = ? AND not_after >= ? AND (key_name = ? OR (key_name IS NULL AND ?))"
                        + " AND NOT (profile = ? AND subject = ?) AND NOT (profile = 'ocsp-responder' AND caller IS NULL) ORDER BY not_after DESC LIMIT 1");
        String subject = issuer.isCertified()
                ? Text.printable(Names.format(issuer.certificate().getSubject()))
                : "";
        return database.first(
                CertificateRepository::summary,
                query,
                issuer.ca(),
                clock.instant(),
                issuer.key(),
                issuer.number() == 1,
                CaApi.CA_PROFILE,
                subject);
    }

    public List<String> unrevokedCaSerials(String authority) {
        return database.list(
                row -> row.getString(1),
                "SELECT serial FROM certificate WHERE authority = ? AND profile = ? AND revoked_at IS NULL",
                authority,
                CaApi.CA_PROFILE);
    }

    /** Of all CAs, the newest first. */
    public List<Recent> recent(int limit) {
        return database.list(
                row -> new Recent(row.getString("authority"), summary(row)), select("ORDER BY id DESC LIMIT ?"), limit);
    }

    /** Whether some CA of this service issued the certificate, and has revoked it. */
    public boolean isRevoked(X509CertificateHolder certificate) {
        TBSCertificate tbs = certificate.toASN1Structure().getTBSCertificate();
        String query = "SELECT COUNT(*) FROM certificate WHERE serial = ? AND digest = ? AND revoked_at IS NOT NULL";
        String serial = Serials.hex(tbs.getSerialNumber().getValue());
        return database.number(query, serial, Bytes.digestOf(Der.encode(tbs))) > 0;
    }

    private Optional<Row> findWhere(String condition, Object... values) {
        Database.RowReader<Row> reader = row -> new Row(
                summary(row),
                row.getString("signing_key"),
                Bytes.of(row.getBytes("to_be_signed")),
                Database.bytes(row, "signature"),
                Database.bytes(row, "retry_digest"));
        String key =
                "COALESCE(key_name, (SELECT g.key_name FROM ca_generation g WHERE ca = authority AND generation = 1))";
        String query =
                "SELECT *, " + status() + " AS status, " + key + " AS signing_key FROM certificate WHERE " + condition;
        return database.first(reader, query, values);
    }

    private String select(String rest) {
        return "SELECT id, authority, serial, subject, names, profile, not_before, not_after, digest, revoked_at, reason, invalid_since, caller, "
                + status() + " AS status FROM certificate " + rest;
    }

    private String status() {
        return "CASE WHEN revoked_at IS NOT NULL THEN 'REVOKED' WHEN signature IS NULL THEN 'UNFINISHED' WHEN not_after < "
                + clock.instant().getEpochSecond() + " THEN 'EXPIRED' ELSE 'VALID' END";
    }

    private static CaApi.Summary summary(ResultSet row) throws SQLException {
        boolean revoked = row.getObject("revoked_at") != null;
        return new CaApi.Summary(
                row.getString("serial"),
                CaApi.Status.valueOf(row.getString("status")),
                row.getString("subject"),
                Json.readLarge(row.getString("names"), StoredNames.class).names,
                row.getString("profile"),
                Database.time(row, "not_before"),
                Database.time(row, "not_after"),
                revoked ? Optional.of(Database.time(row, "revoked_at")) : Optional.empty(),
                revoked ? Optional.of(RevocationReason.ofCode(row.getInt("reason"))) : Optional.empty(),
                row.getLong("id"),
                Bytes.of(row.getBytes("digest")),
                Optional.ofNullable(row.getString("caller")),
                Database.timeIfAny(row, "invalid_since"));
    }
}
