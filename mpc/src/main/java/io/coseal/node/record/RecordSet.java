package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One copy of the record, at a node or at the service. Copies are compared by what they hold, and not by how far each has
 * read the other, so a restore or a rollback of either needs no bookkeeping.
 */
public interface RecordSet {
    int MOST_PER_PAGE = 200;

    /** In JSON. No entry is larger either, so a page of any entries fits in a call. */
    int PAGE_BYTES = 2 << 20;

    /** In rising order. */
    List<Bytes> ids(Bucket bucket);

    Optional<Entry> find(Entry.Kind kind, Bytes id);

    /** One for each of {@link Bucket#ALL}. */
    default List<Bytes> digests() {
        return Bucket.ALL.stream()
                .map(bucket ->
                        Bytes.digestOf("SHA-256", Bucket.join(ids(bucket)).toArray()))
                .toList();
    }

    /** As many of the first of these as fit in a call, without those that are not here. */
    default Page page(Entry.Kind kind, List<Bytes> ids) {
        List<Entry> entries = new ArrayList<>();
        int covered = 0;
        int bytes = 0;
        while (covered < Math.min(ids.size(), MOST_PER_PAGE) && bytes < PAGE_BYTES) {
            Optional<Entry> entry = find(kind, ids.get(covered++));
            entry.ifPresent(entries::add);
            bytes += entry.map(found -> Json.bytes(found).length).orElse(0);
        }
        return new Page(entries, covered);
    }

    /** @param covered how many of the ids it answers for */
    record Page(List<Entry> entries, int covered) {}
}
