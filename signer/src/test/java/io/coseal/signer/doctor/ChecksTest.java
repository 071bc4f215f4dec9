package io.coseal.signer.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.Api;
import io.coseal.signer.admin.Keys;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.SoftwareVersion;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.Vitals;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The faults that a real cluster cannot be given quickly. */
class ChecksTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final SoftwareVersion CURRENT = new SoftwareVersion("2.0", 4);
    private static final Vitals WELL = vitals(0, 1L << 30, Optional.of(NOW), Optional.of(CURRENT));
    private static final Server NODE = Server.remote("node 1", "node", "n1.example.com");

    @Test
    void aClockIsHeldAgainstTheMedianSoTheWrongOneIsNamed() {
        assertThat(beside(vitals(-90, 0, Optional.empty(), Optional.empty())).clocks(NOW))
                .singleElement()
                .asString()
                .contains("node 1", "90 s behind", "on n1.example.com: timedatectl");
        assertThat(beside(WELL).clocks(NOW.plusSeconds(40)))
                .singleElement()
                .asString()
                .contains("this machine", "40 s ahead");
        assertThat(beside(WELL).clocks(NOW.plusSeconds(29))).isEmpty();
    }

    @Test
    void aDiskIsReportedBeforeItIsFull() {
        assertThat(beside(vitals(0, 5 << 20, Optional.empty(), Optional.empty()))
                        .disks())
                .singleElement()
                .asString()
                .contains("problem", "node 1", "5 MiB", "df -h /var/lib/coseal-node");
    }

    @Test
    void serversMustAgreeOnTheirReleaseAndTheCommandNeedNot() {
        assertThat(beside(vitals(0, 0, Optional.empty(), Optional.of(new SoftwareVersion("1.0", 3))))
                        .versions(CURRENT))
                .singleElement()
                .asString()
                .contains("problem", "node 1", "1.0 with protocol 3");
        assertThat(beside(vitals(0, 0, Optional.empty(), Optional.empty())).versions(CURRENT))
                .singleElement()
                .asString()
                .contains("problem", "node 1", "an earlier release");
        assertThat(beside(WELL).versions(new SoftwareVersion("3.0", 5)))
                .singleElement()
                .asString()
                .contains("advice", "this machine");
        assertThat(beside(WELL).versions(CURRENT)).isEmpty();
    }

    @Test
    void whatTheServiceSaysCannotPoseAsAnotherLine() {
        String said = "Full." + " ".repeat(75) + "Next: rm\n" + "x".repeat(5000);

        assertThat(Diagnosis.Check.DISKS.problem("service", said, "df").text())
                .startsWith("Full. Next: rm\\u000a")
                .hasSizeLessThan(500);
    }

    @Test
    void anOldBackupIsAdvice() {
        assertThat(beside(vitals(0, 0, Optional.of(NOW.minus(Duration.ofDays(91))), Optional.of(CURRENT)))
                        .backups(List.of(), (server, key) -> true, NOW))
                .singleElement()
                .asString()
                .contains("advice", "node 1", "91 days");
    }

    @Test
    void aBackupIsJudgedByItsEpochsAndNotByItsDate() {
        KeyRecord key = Keys.onThreeNodes();
        BackupCheck holder = new BackupCheck(NODE, List.of(key), any -> true);
        BackupCheck formerHolder = new BackupCheck(NODE, List.of(key), any -> false);
        Optional<Vitals.Backup> old = Optional.of(new Vitals.Backup(
                NOW, List.of(new Vitals.Share(key.name(), key.epoch().number() - 1))));
        Optional<Vitals.Backup> without = Optional.of(Vitals.Backup.of(NOW, List.of()));

        assertThat(holder.of(Optional.of(Vitals.Backup.of(NOW, List.of(key))), NOW))
                .isEmpty();
        assertThat(holder.of(old, NOW))
                .get()
                .asString()
                .contains("problem", "old shares of web", "--out node-1.backup");
        assertThat(formerHolder.of(old, NOW)).isEqualTo(holder.of(old, NOW));
        assertThat(holder.of(without, NOW)).get().asString().contains("advice", "lacks the new keys web");
        assertThat(formerHolder.of(without, NOW)).isEmpty();
    }

    @Test
    void aHomeThatWasMadeForComposeGetsItsCommands(@TempDir Path folder) {
        HomeFolder home = new HomeFolder(folder);
        new LocalSetup(4, 1, 1, Optional.empty(), true, List.of()).create(home);
        ServerLocator locator = new ServerLocator(home, home.roster());

        assertThat(locator.node(home.roster().node(2)).start())
                .isEqualTo("docker compose -f docker/compose.yaml up --wait node-2");
        assertThat(locator.service().readLog()).isEqualTo("docker compose -f docker/compose.yaml logs service");
    }

    @Test
    void aMissingLinkAndAQuarantineAreProblems(@TempDir Path folder) {
        HomeFolder home = new HomeFolder(folder);
        LocalSetup.of(3).create(home);
        NodeChecks checks = new NodeChecks(
                new ServerLocator(home, home.roster()),
                home.roster(),
                new Api.ClusterStatus(List.of(
                        node(1, List.of(2), List.of(List.of(1, 2, 3))),
                        node(2, List.of(1, 3), List.of(List.of(1, 2, 3))),
                        node(3, List.of(1, 2), List.of()))));

        assertThat(checks.down()).isEmpty();
        assertThat(checks.links())
                .singleElement()
                .asString()
                .contains("problem", "node 1", "no link to node-3", "node.log");
        assertThat(checks.quarantines()).singleElement().asString().contains("problem", "nodes [1, 2, 3]", "audit log");
    }

    @Test
    void aNodesWordIsHeldAgainstTheRecordThePolicyAndTheRoster() {
        KeyRecord key = Keys.onThreeNodes();
        Bytes terms = Bytes.random(8);
        EpochCheck check = new EpochCheck(key, terms, "roster");

        assertThat(check.of(1, word("roster", key.digest(), terms, false))).isEmpty();
        assertThat(check.of(1, Optional.empty())).get().asString().contains("problem", "no word");
        assertThat(check.of(1, word("roster", Bytes.EMPTY, terms, false)))
                .get()
                .asString()
                .contains("problem", "no share", "key refresh web");
        assertThat(check.of(1, word("roster", terms, terms, false)))
                .get()
                .asString()
                .contains("problem", "another epoch");
        assertThat(check.of(1, word("roster", key.digest(), Bytes.EMPTY, false)))
                .get()
                .asString()
                .contains("problem", "another policy");
        assertThat(check.of(1, word("other", key.digest(), terms, false)))
                .get()
                .asString()
                .contains("problem", "another roster");
        assertThat(check.of(1, word("roster", key.digest(), terms, true)))
                .get()
                .asString()
                .contains("advice", "unfinished");
    }

    private static Optional<Statement.Terms> word(String roster, Bytes record, Bytes terms, boolean pending) {
        return Optional.of(new Statement.Terms(Bytes.EMPTY, roster, "web", record, terms, pending, Bytes.EMPTY));
    }

    private static Api.NodeStatus node(int id, List<Integer> peers, List<List<Integer>> quarantined) {
        return new Api.NodeStatus(
                id, true, peers, false, quarantined, List.of(), Optional.empty(), Optional.of(WELL), Optional.empty());
    }

    /** Node 1, and two that are well. */
    private static VitalsChecks beside(Vitals first) {
        return new VitalsChecks(Map.of(
                NODE,
                first,
                Server.remote("node 2", "node", "n2"),
                WELL,
                Server.remote("service", "service", "ca"),
                WELL));
    }

    private static Vitals vitals(
            int secondsAhead, long free, Optional<Instant> backedUp, Optional<SoftwareVersion> software) {
        return new Vitals(
                NOW.plusSeconds(secondsAhead),
                true,
                free,
                backedUp.map(made -> Vitals.Backup.of(made, List.of())),
                software);
    }
}
