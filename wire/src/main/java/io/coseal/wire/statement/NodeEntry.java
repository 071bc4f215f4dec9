package io.coseal.wire.statement;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;

/** Where a node, or a {@link Helper}, listens, and who it is. */
public record NodeEntry(int id, String host, int port, PublicIdentity identity) {
    public static String nameOf(int id) {
        return id == Helper.COMBINER.id() ? "the combiner" : "node " + id;
    }

    public NodeEntry {
        if (id < 1 || id > 999 || port < 1 || port > 65535) {
            throw Problem.INVALID.because("a node has an id from 1 to 999, and a port from 1 to 65535");
        }
    }
}
