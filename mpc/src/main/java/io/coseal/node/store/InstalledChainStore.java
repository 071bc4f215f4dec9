package io.coseal.node.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.InstallationTimestamp;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Certificate;

/**
 * The chain that an administrator last installed for each CA, so that the service cannot pass off an earlier one.
 * The first release's command gives an installation no date, but each signature is unique, and so counts once.
 */
public record InstalledChainStore(Path folder, LocalIdentity local, Clock clock) {
    private static final int REMEMBERED = 1000;

    /** @param signatures digests of those that have counted, the latest last */
    @FormatVersion(1)
    private record Stored(Bytes latest, Optional<Instant> dated, List<Bytes> signatures) {}

    public synchronized void take(Signed installation) {
        Roster roster = local.roster();
        List<Bytes> signatures = installation.verifiedAmong(roster.administrators()).endorsements().stream()
                .map(endorsement -> Bytes.digestOf(endorsement.signature().toArray()))
                .toList();
        if (signatures.isEmpty()) {
            throw Problem.REFUSED.because("installing a certificate takes an administrator's signature on it");
        }
        Statement.Installation chain = roster.read(installation, Statement.Installation.class);
        Optional<Instant> dated = InstallationTimestamp.dateOf(installation, roster);
        Instant time = dated.orElseGet(() -> startOf(chain));
        if (time.isAfter(clock.instant().plus(Statement.CLOCK_SKEW))) {
            throw Problem.REFUSED.because("the installation is dated in the future. Check the clocks.");
        }
        Stored before = read(chain.ca());
        boolean outdated = before.dated.filter(last -> !time.isAfter(last)).isPresent();
        if (!before.latest.equals(installation.digest())
                && (outdated || !Collections.disjoint(before.signatures, signatures))) {
            throw Problem.CONFLICT.because("a later chain has been installed for CA " + chain.ca()
                    + ". Run this release's 'coseal ca install' with the one that you want.");
        }
        List<Bytes> all = Stream.concat(before.signatures.stream(), signatures.stream())
                .distinct()
                .toList();
        Stored after = new Stored(
                installation.digest(),
                Stream.concat(before.dated.stream(), dated.stream()).max(Comparator.naturalOrder()),
                all.subList(Math.max(0, all.size() - REMEMBERED), all.size()));
        if (!after.equals(before)) {
            DurableFiles.write(fileOf(chain.ca()), after);
        }
    }

    /** Stands in for a missing date: a certificate is installed only once it is valid. */
    private static Instant startOf(Statement.Installation chain) {
        try {
            Certificate own = Certificate.getInstance(
                    Der.parse(chain.certificates().get(0).toArray()));
            return own.getStartDate().getDate().toInstant();
        } catch (RuntimeException e) {
            // Bouncy Castle reports malformed ASN.1 by many kinds of unchecked exception.
            return Instant.MIN;
        }
    }

    public synchronized Signed attest(String ca, Bytes nonce) {
        Stored stored = read(ca);
        return local.sign(
                new Statement.LatestInstallation(local.roster().cluster(), ca, stored.latest, stored.dated, nonce));
    }

    private Stored read(String ca) {
        return Files.exists(fileOf(ca))
                ? DurableFiles.read(fileOf(ca), Stored.class)
                : new Stored(Bytes.EMPTY, Optional.empty(), List.of());
    }

    /** The names of two CAs may differ only in case. */
    private Path fileOf(String ca) {
        return folder.resolve(
                Bytes.of(Text.requireName("a CA", ca).getBytes(UTF_8)).fingerprint() + ".json");
    }
}
