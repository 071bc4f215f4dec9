package io.coseal.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.Lab;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.roster.InstallationTimestamp;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.bouncycastle.asn1.DERBitString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that is new, or was away, has not seen the earlier installations that the service may replay. */
class InstalledChainStoreTest {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Instant NOW = Instant.now();

    private final Statement.Installation earlier = chainValidFromDay(-30);
    private final Statement.Installation current = chainValidFromDay(-20);
    private InstalledChainStore installations;

    @BeforeEach
    void installTheCurrentChainTenDaysAgo(@TempDir Path folder) {
        installations = new InstalledChainStore(folder, CLUSTER.localIdentity(1), Clock.systemUTC());
        installations.take(dated(current, -10));
    }

    @Test
    void anEarlierInstallationIsRefusedWithItsDateWithNoneAndWithAForgedOne() {
        Signed bare = CLUSTER.administrator().sign(earlier);
        Signed redated = bare.merge(InstallationTimestamp.sign(CLUSTER.service(), earlier, NOW));
        Signed borrowed = bare.merge(
                new Signed(bare.statement(), dated(current, 0).endorsements().subList(1, 2)));
        Signed garbled = bare.merge(
                new Signed(bare.statement(), List.of(new Signed.Endorsement("installed at noon", Bytes.EMPTY))));
        Signed unreadable = CLUSTER.administrator()
                .sign(new Statement.Installation(CLUSTER.roster().cluster(), "web", List.of()));

        assertThat(List.of(dated(earlier, -25), bare, redated, borrowed, garbled, unreadable))
                .allSatisfy(replay ->
                        assertThatThrownBy(() -> installations.take(replay)).hasMessageContaining("a later chain"));
        assertThat(latest().digest()).isEqualTo(dated(current, -10).digest());
    }

    @Test
    void anEarlierChainCanBeInstalledAgainButNotDatedAhead() {
        assertThatThrownBy(() -> installations.take(dated(earlier, 1))).hasMessageContaining("in the future");
        installations.take(dated(earlier, 0));
        installations.take(dated(earlier, -25));

        assertThat(latest().digest()).isEqualTo(dated(earlier, 0).digest());
        assertThat(latest().dated()).contains(NOW);
    }

    @Test
    void theFirstReleasesCommandCanInstallACertificateThatWasIssuedSince() {
        Signed renewed = CLUSTER.administrator().sign(chainValidFromDay(-1));
        installations.take(renewed);

        assertThat(latest().digest()).isEqualTo(renewed.digest());
    }

    @Test
    void anUndatedChainThatIsNotValidYetCannotOvertakeADatedOne() {
        assertThatThrownBy(() -> installations.take(CLUSTER.administrator().sign(chainValidFromDay(30))))
                .hasMessageContaining("in the future");
    }

    private Statement.LatestInstallation latest() {
        return installations.attest("web", Bytes.EMPTY).unverified(Statement.LatestInstallation.class);
    }

    private static Signed dated(Statement.Installation chain, int day) {
        return InstallationTimestamp.sign(CLUSTER.administrator(), chain, NOW.plus(Duration.ofDays(day)));
    }

    private static Statement.Installation chainValidFromDay(int day) {
        byte[] certificate = Der.sequence(
                new Draft(Algorithm.ML_DSA_44).days(day, 90).encode(),
                Der.encode(Algorithm.ML_DSA_44.identifier()),
                Der.encode(new DERBitString(new byte[8])));
        return new Statement.Installation(CLUSTER.roster().cluster(), "web", List.of(Bytes.of(certificate)));
    }
}
