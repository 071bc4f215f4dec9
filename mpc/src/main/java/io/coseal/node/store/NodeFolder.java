package io.coseal.node.store;

import io.coseal.mpc.protocol.EvaluationMode;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.ServerFolder;
import io.coseal.wire.statement.Membership;
import java.nio.file.Path;
import java.util.Optional;

/** Where a node keeps everything. */
public record NodeFolder(Path path) implements ServerFolder {
    /**
     * @param listenHost the address to bind; others dial the one in the roster
     * @param evaluation garbled only if no member of a group says shared
     */
    @FormatVersion(1)
    public record Settings(int id, String listenHost, Optional<String> keyFile, Optional<EvaluationMode> evaluation) {
        public Settings(int id, String listenHost, Optional<String> keyFile) {
            this(id, listenHost, keyFile, Optional.empty());
        }

        /** Garbling is weaker than ML-DSA-65, so each node must ask for it. The first release's clusters still choose by distance. */
        public Settings in(Membership cluster) {
            return evaluation.isPresent() || cluster.wasFoundedByFirstRelease()
                    ? this
                    : new Settings(id, listenHost, keyFile, Optional.of(EvaluationMode.SHARED));
        }

        Settings lockedUnder(Optional<String> otherKeyFile) {
            return new Settings(id, listenHost, otherKeyFile, evaluation);
        }
    }

    public Settings settings() {
        return DurableFiles.read(settingsFile(), Settings.class);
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
        DurableFiles.write(settingsFile(), settings().lockedUnder(keyFile));
    }

    public Path shares() {
        return path.resolve("shares");
    }

    public Path policies() {
        return path.resolve("policies");
    }

    public Path schedules() {
        return path.resolve("schedules");
    }

    public Path quarantine() {
        return path.resolve("quarantine.json");
    }

    public Path earlyEnds() {
        return path.resolve("early-ends.json");
    }

    public Path installations() {
        return path.resolve("installations");
    }

    public Path audit() {
        return path.resolve("audit");
    }
}
