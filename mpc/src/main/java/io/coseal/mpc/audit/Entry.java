package io.coseal.mpc.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.FormatVersion;
import io.coseal.wire.Json;
import java.time.Instant;

/**
 * One line of a log.
 *
 * @param index from 1
 * @param previous SHA-256 of the line before, without its line feed; empty in the first
 */
@FormatVersion(1)
public record Entry(long index, Bytes previous, Instant time, Event event) {
    static Bytes hash(byte[] line) {
        return Bytes.digestOf("SHA-256", line);
    }

    static Entry parse(byte[] line) {
        return Json.readLarge(new String(line, UTF_8), Entry.class);
    }
}
