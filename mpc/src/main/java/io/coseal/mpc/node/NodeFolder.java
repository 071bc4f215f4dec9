package io.coseal.mpc.node;

import io.coseal.mpc.protocol.Evaluation;
import io.coseal.wire.Documents;
import io.coseal.wire.FormatVersion;
import io.coseal.wire.ServerFolder;
import java.nio.file.Path;
import java.util.Optional;

/** Where a node keeps everything. */
public record NodeFolder(Path path) implements ServerFolder {
    /**
     * @param listenHost the address to bind; others dial the one in the roster
     * @param evaluation in place of the one that the links' round-trip time suggests
     */
    @FormatVersion(1)
    public record Settings(int id, String listenHost, Optional<String> keyFile, Optional<Evaluation> evaluation) {
        public Settings(int id, String listenHost, Optional<String> keyFile) {
            this(id, listenHost, keyFile, Optional.empty());
        }

        Settings lockedUnder(Optional<String> otherKeyFile) {
            return new Settings(id, listenHost, otherKeyFile, evaluation);
        }
    }

    public Settings settings() {
        return Documents.read(settingsFile(), Settings.class);
    }

    public Path settingsFile() {
        return path.resolve("node.json");
    }

    @Override
    public Optional<String> keyFile() {
        return settings().keyFile;
    }

    @Override
    public void setKeyFile(Optional<String> keyFile) {
        Documents.write(settingsFile(), settings().lockedUnder(keyFile));
    }

    Path shares() {
        return path.resolve("shares");
    }

    Path policies() {
        return path.resolve("policies");
    }

    Path schedules() {
        return path.resolve("schedules");
    }

    Path quarantine() {
        return path.resolve("quarantine.json");
    }

    Path earlyEnds() {
        return path.resolve("early-ends.json");
    }

    Path installations() {
        return path.resolve("installations");
    }

    Path audit() {
        return path.resolve("audit");
    }
}
