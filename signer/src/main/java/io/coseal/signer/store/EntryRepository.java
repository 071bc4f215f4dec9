package io.coseal.signer.store;

import io.coseal.node.record.Bucket;
import io.coseal.node.record.Entry;
import io.coseal.node.record.RecordSet;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Fact;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The service's copy of the nodes' record. */
@Component
public record EntryRepository(Database database, CertificateRepository certificates) implements RecordSet {
    private static final String BODY = "SELECT body FROM record_entry WHERE kind = ? AND id = ?";

    @Override
    public List<Bytes> ids(Bucket bucket) {
        Database.RowReader<Bytes> id = row -> Bytes.of(row.getBytes(1));
        if (bucket.kind() == Entry.Kind.CERTIFICATE) {
            String query =
                    "SELECT DISTINCT digest FROM certificate WHERE signature IS NOT NULL AND digest BETWEEN ? AND ? ORDER BY digest";
            return database.list(id, query, bucket.lowestId(), bucket.highestId());
        }
        String query = "SELECT id FROM record_entry WHERE kind = ? AND id BETWEEN ? AND ? ORDER BY id";
        return database.list(id, query, bucket.kind().name(), bucket.lowestId(), bucket.highestId());
    }

    @Override
    public Optional<Entry> find(Entry.Kind kind, Bytes id) {
        if (kind == Entry.Kind.CERTIFICATE) {
            return certificates
                    .findSigned(id)
                    .map(row -> new Entry.Issued(
                            row.key(),
                            row.toBeSigned(),
                            row.signature().orElseThrow(),
                            new Entry.Origin(
                                    row.summary().caller(), row.summary().profile())));
        }

        return database.first(row -> Json.read(row.getString(1), Entry.class), BODY, kind.name(), id);
    }

    /** For any but a signed certificate, whose row is its entry. */
    public void add(Entry entry) {
        database.write(
                "INSERT INTO record_entry VALUES (?, ?, ?) ON CONFLICT DO NOTHING", entry.kind(), entry.id(), entry);
    }

    /** Read one at a time, as they may not fit in memory together. One that is damaged is left out. */
    public Stream<Fact> facts(Entry.Kind kind) {
        Database.RowReader<Fact> fact = row -> ((Entry.Stated) Json.read(row.getString(1), Entry.class)).fact();
        return Bucket.ALL.stream()
                .filter(bucket -> bucket.kind() == kind)
                .flatMap(bucket -> ids(bucket).stream())
                .flatMap(id -> database.listEach(fact, BODY, kind.name(), id).readable().stream());
    }
}
