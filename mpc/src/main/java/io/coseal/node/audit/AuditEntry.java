package io.coseal.node.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import java.time.Instant;

/**
 * One line of a log.
 *
 * @param index from 1
 * @param previous SHA-256 of the line before, without its line feed; empty in the first
 */
@FormatVersion(1)
public record AuditEntry(long index, Bytes previous, Instant time, AuditEvent event) {
    static Bytes hash(byte[] line) {
        return Bytes.digestOf("SHA-256", line);
    }

    public static AuditEntry parse(byte[] line) {
        return Json.readLarge(new String(line, UTF_8), AuditEntry.class);
    }
}
