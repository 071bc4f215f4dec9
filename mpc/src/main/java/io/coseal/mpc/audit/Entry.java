package io.coseal.mpc.audit;

import io.coseal.wire.Bytes;
import java.time.Instant;

/**
 * One line of a log.
 *
 * @param index from 1
 * @param previous SHA-256 of the line before, without its line feed; empty in the first
 */
public record Entry(int version, long index, Bytes previous, Instant time, Event event) {
    static Bytes hash(byte[] line) {
        return Bytes.digestOf("SHA-256", line);
    }
}
