package io.coseal.mpc.node;

import io.coseal.wire.Documents;
import io.coseal.wire.Identity;
import io.coseal.wire.Roster;
import io.coseal.wire.StorageKey;
import java.nio.file.Path;

/** Where a node keeps everything. */
public record NodeFolder(Path path) {
    /** @param listenHost the address to bind; others dial the one in the roster */
    record Settings(int version, int id, String listenHost) {}

    /** Sets up a new node's folder. */
    public void create(int id, Identity identity, Roster roster) {
        Documents.write(
                settings(), new Settings(Documents.VERSION, id, roster.node(id).host()));
        identity.write(identity());
        Documents.write(roster(), roster);
        StorageKey.generate(storageKey());
    }

    Path settings() {
        return path.resolve("node.json");
    }

    Path identity() {
        return path.resolve("identity.json");
    }

    Path roster() {
        return path.resolve("roster.json");
    }

    Path storageKey() {
        return path.resolve("storage-key.json");
    }

    Path shares() {
        return path.resolve("shares");
    }

    Path policies() {
        return path.resolve("policies");
    }

    Path quarantine() {
        return path.resolve("quarantine.json");
    }

    Path audit() {
        return path.resolve("audit");
    }
}
