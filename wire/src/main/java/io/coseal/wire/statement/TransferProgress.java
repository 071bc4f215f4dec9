package io.coseal.wire.statement;

/**
 * A run at one node that is in the middle of making its own preprocessing.
 *
 * @param bytesSent for that, since the run began
 */
public record TransferProgress(String key, long bytesSent) {}
