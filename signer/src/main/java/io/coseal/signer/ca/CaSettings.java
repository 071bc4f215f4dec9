package io.coseal.signer.ca;

import io.coseal.signer.x509.Profiles;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.nio.file.Path;

/** @param publicUrl how relying parties reach the service */
public record CaSettings(Path profilesFile, String publicUrl) {
    /** Read each time, so that an edit needs no restart. A fault in it is the service's, not the caller's. */
    public Profiles profiles() {
        try {
            return Profiles.read(profilesFile);
        } catch (CosealException e) {
            throw Problem.INTERNAL.because(e.getMessage(), e);
        }
    }
}
