package io.coseal.mpc.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import io.coseal.wire.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The chain that an administrator last installed for each CA, so that the service cannot pass off an earlier one.
 * An installation has no date, but each signature on it is unique, and so counts once.
 */
final class Installations {
    private static final int REMEMBERED = 1000;

    /** @param signatures digests of those that have counted, the latest last */
    private record Stored(int version, Bytes latest, List<Bytes> signatures) {}

    private final Path folder;
    private final Seat seat;

    Installations(Path folder, Seat seat) {
        this.folder = folder;
        this.seat = seat;
    }

    synchronized void take(Signed installation) {
        Roster roster = seat.roster();
        List<Bytes> signatures = installation.verifiedAmong(roster.administrators()).endorsements().stream()
                .map(endorsement -> Bytes.digestOf(endorsement.signature().toArray()))
                .toList();
        if (signatures.isEmpty()) {
            throw Problem.REFUSED.because("installing a certificate takes an administrator's signature on it");
        }
        String ca = roster.read(installation, Statement.Installation.class).ca();
        Stored before = read(ca);
        if (!before.latest.equals(installation.digest()) && !Collections.disjoint(before.signatures, signatures)) {
            throw Problem.CONFLICT.because("a later chain has been installed for CA " + ca
                    + ". Run 'coseal ca install' with the one that you want.");
        }
        if (!before.signatures.containsAll(signatures)) {
            List<Bytes> all = Stream.concat(before.signatures.stream(), signatures.stream())
                    .distinct()
                    .toList();
            Documents.write(
                    fileOf(ca),
                    new Stored(
                            Documents.VERSION,
                            installation.digest(),
                            all.subList(Math.max(0, all.size() - REMEMBERED), all.size())));
        }
    }

    synchronized Signed attest(String ca, Bytes nonce) {
        return seat.sign(new Statement.LatestInstallation(seat.roster().cluster(), ca, read(ca).latest, nonce));
    }

    private Stored read(String ca) {
        return Files.exists(fileOf(ca))
                ? Documents.read(fileOf(ca), Stored.class)
                : new Stored(Documents.VERSION, Bytes.EMPTY, List.of());
    }

    /** The names of two CAs may differ only in case. */
    private Path fileOf(String ca) {
        return folder.resolve(
                Bytes.of(Text.requireName("a CA", ca).getBytes(UTF_8)).fingerprint() + ".json");
    }
}
