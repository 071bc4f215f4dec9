package io.coseal.signer.x509;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** The file of profiles, with the timing of CRLs and OCSP responses. */
@FormatVersion(1)
public record Profiles(int crlValidHours, int crlReissueSeconds, int ocspValidMinutes, List<Profile> profiles) {
    public Profiles {
        if (crlReissueSeconds < 1 || ocspValidMinutes < 1 || crlReissueSeconds >= crlValidHours * 3600L) {
            throw Problem.INVALID.because("the times must be positive, and a CRL must be reissued before it expires");
        }
        if (profiles.stream().map(Profile::name).distinct().count() < profiles.size()) {
            throw Problem.INVALID.because("two profiles have the same name");
        }
    }

    public static Profiles read(Path file) {
        return DurableFiles.read(file, Profiles.class);
    }

    public static void writeDefaults(Path file) {
        DurableFiles.writeBytes(file, defaults());
    }

    /** Those that a new home starts with. */
    public static Profiles builtIn() {
        return Json.read(defaults(), Profiles.class);
    }

    public Optional<Profile> find(String name) {
        return profiles.stream().filter(profile -> profile.name().equals(name)).findFirst();
    }

    public Profile named(String name) {
        return find(name)
                .orElseThrow(
                        () -> Problem.INVALID.because("there is no profile '" + Text.brief(name) + "'. Choose from "
                                + profiles.stream().map(Profile::name).collect(joining(", ")) + "."
                                + (builtIn().find(name).isPresent()
                                        ? " To add it, see 'coseal profile show " + name + " --built-in'."
                                        : "")));
    }

    /** @throws CosealException the first file's fault, if the second is not there */
    public static Profiles readOrElse(Path file, Path lastGood) {
        try {
            return read(file);
        } catch (CosealException e) {
            if (!Files.exists(lastGood)) {
                throw e;
            }
            return read(lastGood);
        }
    }

    private static byte[] defaults() {
        try {
            return IOUtils.toByteArray(requireNonNull(Profiles.class.getResource("profiles.json")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
