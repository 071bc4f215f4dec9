package io.coseal.wire.statement;

import java.time.Instant;

/**
 * A server's own word on its clock and its disk.
 *
 * @param canWrite false if its disk is full, or a write has just failed
 */
public record Vitals(Instant time, boolean canWrite, long freeBytes) {}
