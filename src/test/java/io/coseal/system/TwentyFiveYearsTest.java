package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A root and an intermediate, from their first keys to the deletion of their last. */
@Tag("slow")
class TwentyFiveYearsTest {
    /** Runs as the real one does, and can be put forward. */
    private static final class HurriedClock extends Clock {
        private volatile Duration ahead = Duration.ZERO;

        @Override
        public Instant instant() {
            return Instant.now().plus(ahead);
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }

    private final HurriedClock clock = new HurriedClock();
    private final Map<Path, Boolean> revoked = new LinkedHashMap<>();
    private final List<Path> roots = new ArrayList<>();
    private final List<Path> intermediates = new ArrayList<>();
    private Operator operator;
    private Servers servers;
    private RelyingParty party;

    @Test
    void everyLiveCertificateVerifiesAndEveryRevokedOneDoesNot(@TempDir Path folder) throws IOException {
        try (LocalServers.Running running = LocalServers.Running.start(folder.resolve("home"), clock, "--nodes 3")) {
            operator = running.operator();
            servers = running.servers();
            party = new RelyingParty(operator);
            roots.add(operator.createCa("root", "--alg", "ML-DSA-44", "--days", 3652, "--path-length", 1));
            intermediates.add(operator.createCa(
                    "web",
                    "--alg",
                    "ML-DSA-44",
                    "--parent",
                    "root",
                    "--days",
                    1826,
                    "--permit",
                    "DNS:example.com",
                    "--proof",
                    "caller"));
            issueAndRevoke();

            inYear(1, "ca renew web --new-key", "key refresh root");
            assertThat(operator.run("key delete web --yes").refused()).contains("in use");
            inYear(5, "ca renew web", "key delete web --yes");
            inYear(6, "ca renew root --days 3652", "key refresh web-2");
            inYear(9, "ca renew web --days 2500");
            inYear(14, "ca renew root --new-key --days 5000", "ca renew web --new-key --days 4300");
            checkLinks();
            inYear(19, "key delete root --yes", "key delete web-2 --yes", "key refresh root-2");
            inYear(22);
            retire();
        }
    }

    private void inYear(int year, String... commands) {
        moveTo(year);
        issueAndRevoke();
        for (String command : commands) {
            operator.run(command).ok();
            keepChanged(roots, "root");
            keepChanged(intermediates, "web");
        }
        check();
        issueAndRevoke();
    }

    private void retire() {
        operator.run("ca retire web").ok();
        assertThat(operator.run("issue --ca web --san late.example.com --key-out", operator.newFile())
                        .refused())
                .contains("retired");
        moveTo(23);
        revoke(revoked.keySet().stream()
                .filter(leaf -> !revoked.get(leaf))
                .reduce((older, newer) -> newer)
                .orElseThrow());
        check();
        assertThat(operator.run("key delete web-3 --yes").refused()).contains("in use");
        assertThat(operator.run("key delete root-2 --yes").refused()).contains("issues with it");
        moveTo(25);
        operator.run("key delete web-3 --yes").ok();
        assertThat(operator.home().node(1).shares().toFile().list((any, name) -> name.endsWith(".json")))
                .containsExactly("root-2.json");
        assertThat(operator.run("key create web-3").refused()).contains("deleted");
        assertThat(operator.save("ca cert web")).hasSameTextualContentAs(intermediates.get(intermediates.size() - 1));
        operator.run("audit verify").ok();
        Operator.await("health", () -> operator.fetch("/health").statusCode() == 200);
    }

    /** Whoever trusts only one of the root's keys verifies what came from the other. */
    private void checkLinks() {
        List<Path> links = Certificates.read(
                        operator.run("ca cert root --links").ok().getBytes(UTF_8))
                .stream()
                .map(link ->
                        operator.file(Pem.certificate(Certificates.encode(link)).getBytes(UTF_8)))
                .toList();
        assertThat(links).hasSize(2);
        Path untrusted = party.joined(
                Stream.concat(links.stream(), intermediates.stream()).toArray(Path[]::new));
        for (Path root : roots.subList(roots.size() - 2, roots.size())) {
            revoked.keySet().stream()
                    .filter(leaf -> !revoked.get(leaf))
                    .forEach(leaf -> party.verifyByCrl(leaf, root, untrusted).ok());
        }
        RelyingParty.lint(
                links.get(0), links.get(1), roots.get(roots.size() - 1), intermediates.get(intermediates.size() - 1));
    }

    private void keepChanged(List<Path> known, String ca) {
        Path now = operator.save("ca cert " + ca);
        if (!Operator.read(now).equals(Operator.read(known.get(known.size() - 1)))) {
            for (ASN1ObjectIdentifier kept : List.of(Extension.nameConstraints, Extension.basicConstraints)) {
                assertThat(Operator.read(now).getExtension(kept))
                        .isEqualTo(Operator.read(known.get(0)).getExtension(kept));
            }
            known.add(now);
        }
    }

    private void moveTo(int year) {
        servers.close();
        clock.ahead = Duration.ofDays(365L * year);
        servers.up();
        revoked.keySet()
                .removeIf(leaf -> Operator.read(leaf)
                        .getNotAfter()
                        .toInstant()
                        .isBefore(clock.instant().plusSeconds(3600)));
    }

    private void issueAndRevoke() {
        revoke(issue());
        issue();
        check();
    }

    private Path issue() {
        Path leaf = operator.save(
                "issue --ca web --san www.example.com --days 800 --key-type P-256 --key-out", operator.newFile());
        revoked.put(leaf, false);
        return leaf;
    }

    private void revoke(Path leaf) {
        operator.run("revoke --ca web --reason keyCompromise --cert", leaf).ok();
        revoked.put(leaf, true);
    }

    private void check() {
        servers.bean(RenewalScheduler.class).forgetFailures();
        servers.bean(RenewalScheduler.class).renewDue();
        Path trusted = party.joined(roots.toArray(Path[]::new));
        Path untrusted = party.joined(intermediates.toArray(Path[]::new));
        revoked.forEach((leaf, isRevoked) -> {
            assertThat(party.verifyByCrl(leaf, trusted, untrusted).all())
                    .contains(isRevoked ? "certificate revoked" : leaf + ": OK");

            assertThat(party.askOcsp(leaf, trusted, untrusted))
                    .containsPattern(isRevoked ? "(?m)revoked$" : "(?m)good$");
        });
    }
}
