package io.coseal.signer.ca;

import io.coseal.signer.x509.Profiles;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.DurableFiles;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.scheduling.annotation.Scheduled;

/** The settings that all CAs share. A fault in the file of profiles leaves the last good ones in force, across restarts too. */
public final class CaSettings {
    private final Path profilesFile;
    private final Path lastGoodFile;
    private final String publicUrl;

    private record Reading(Profiles inForce, Optional<String> fault) {}

    private volatile Profiles lastGood;
    private Optional<Profiles> saved = Optional.empty();

    /** @throws CosealException if the file has a fault, and there has never been a good one */
    public CaSettings(Path profilesFile, Path lastGoodFile, String publicUrl) {
        this.profilesFile = profilesFile;
        this.lastGoodFile = lastGoodFile;
        this.publicUrl = publicUrl;
        lastGood = Profiles.readOrElse(profilesFile, lastGoodFile);
    }

    /** How relying parties reach the service. */
    public String publicUrl() {
        return publicUrl;
    }

    /** Read each time, so that an edit needs no restart. */
    public Profiles profiles() {
        return read().inForce;
    }

    /** Why the file is not in force. */
    public Optional<String> profilesFault() {
        return read().fault;
    }

    @Scheduled(fixedDelay = 2000)
    public synchronized void saveLastGood() {
        Profiles inForce = profiles();
        if (!saved.equals(Optional.of(inForce))) {
            DurableFiles.write(lastGoodFile, inForce);
            saved = Optional.of(inForce);
        }
    }

    private Reading read() {
        try {
            Profiles read = Profiles.read(profilesFile);
            lastGood = read;
            return new Reading(read, Optional.empty());
        } catch (CosealException e) {
            return new Reading(lastGood, Optional.of(e.getMessage()));
        }
    }
}
