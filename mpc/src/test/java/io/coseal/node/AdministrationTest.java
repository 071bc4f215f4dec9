package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.run.Quarantine;
import io.coseal.node.run.RunSubject;
import io.coseal.node.store.PolicyStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "untrusted service": the acts that a node carries out alone. */
class AdministrationTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Act SET_POLICY = new Act.SetPolicy(Policy.standard(Draft.ISSUER, PermittedNames.ANY));

    private static Lab lab;
    private static KeyRecord raw;

    @BeforeAll
    static void createKeys(@TempDir Path folder) {
        lab = new Lab(folder);
        lab.create("ca", Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1), THREE, Optional.empty());
        raw = Lab.recordOf(lab.create("raw", Lab.SPEC, THREE, Optional.empty()).key());
    }

    @AfterAll
    static void close() {
        lab.close();
    }

    @Test
    void anActNeedsAQuorumAKeyAndItsEpoch() {
        Map.of(
                        CLUSTER.requester().countersign(CLUSTER.approve("ca", 1, SET_POLICY)),
                        "and has 0",
                        CLUSTER.approve("ca", 2, SET_POLICY),
                        "not for epoch 1",
                        CLUSTER.approve("ca", 2, new Act.ScheduleRefresh(9)),
                        "not for epoch 1",
                        CLUSTER.approve("ca", 0, SET_POLICY),
                        "not for epoch 1",
                        CLUSTER.approve("CA", 1, SET_POLICY),
                        "holds no share of key CA",
                        CLUSTER.approve("raw", 1, SET_POLICY),
                        "only a key of purpose ca",
                        CLUSTER.approve("ca", 1, new Act.Refresh()),
                        "cannot carry out this act alone",
                        expired(),
                        "expired")
                .forEach((approval, why) -> lab.assertRefuses(1, new Call.Administer(approval), why));
    }

    @Test
    void aLaterActOvertakesAnEarlierOneForGood() {
        Stream.<Supplier<Signed>>of(
                        () -> CLUSTER.approve("ca", 1, SET_POLICY),
                        () -> CLUSTER.approve("ca", 1, new Act.ScheduleRefresh(9)),
                        () -> CLUSTER.approve(new Act.ClearQuarantine()))
                .forEach(approve -> {
                    Signed earlier = approve.get();
                    lab.call(1, new Call.Administer(approve.get()));
                    lab.restart(1);

                    lab.assertRefuses(1, new Call.Administer(earlier), "overtaken");
                });
    }

    @Test
    void anActIsLoggedOnceHoweverOftenItIsRepeated() {
        for (Signed approval :
                List.of(CLUSTER.approve("ca", 1, SET_POLICY), CLUSTER.approve(new Act.ClearQuarantine()))) {
            lab.call(1, new Call.Administer(approval));
            lab.call(1, new Call.Administer(approval));

            assertThat(lab.contentsOf(1)).containsOnlyOnce(approval.id());
        }
    }

    @Test
    void anApprovalForAnotherKeyIsNotForThisOne() {
        Proposal proposal =
                Proposal.of(CLUSTER.roster().cluster(), Optional.of("ca"), 1, new Act.Refresh(), Instant.now());
        assertThatThrownBy(() -> Administration.requireFor(raw, proposal)).hasMessageContaining("of key raw");
    }

    @Test
    void aMissedPolicyCountsAfterItsExpiryOnlyOnTheWordOfAnHonestNode() {
        Signed missed = expired();
        Signed other = CLUSTER.approve("ca", 1, new Act.Refresh());

        Stream.of(
                        new Call.CatchUpPolicy(missed, word(missed, 1)),
                        new Call.CatchUpPolicy(missed, word(missed, 1, 4)),
                        new Call.CatchUpPolicy(missed, word(other, 1, 3)),
                        new Call.CatchUpPolicy(other, word(other, 1, 3)))
                .forEach(call -> lab.assertRefuses(2, call, "too few nodes vouch"));
        lab.assertRefuses(
                2, new Call.CatchUpPolicy(CLUSTER.requester().countersign(missed), word(missed, 1, 3)), "and has 0");
        lab.call(2, new Call.CatchUpPolicy(missed, word(missed, 1, 3)));

        assertThat(lab.held(2, "ca").orElseThrow().terms()).isEqualTo(missed);
    }

    @Test
    void aPolicyFileThatWasEditedOrSwappedIsRefused() {
        Path file = lab.folderOf(3).policies().resolve("ca.json");
        for (Signed stored : List.of(
                CLUSTER.requester().countersign(CLUSTER.approve("ca", 1, SET_POLICY)),
                CLUSTER.approve("raw", 1, SET_POLICY))) {
            DurableFiles.write(file, new PolicyStore.Stored(stored));
            lab.restart(3);

            lab.assertRefuses(3, new Call.ListKeys(), "ca.json is damaged");
        }
        DurableFiles.delete(file);
    }

    @Test
    void aNodeTakesTheRostersGoodChangesAndStopsAtTheFirstBadOne() {
        Signed forged = CLUSTER.service().countersign(CLUSTER.renewal(2));
        Roster.History history = CLUSTER.history().then(CLUSTER.renewal(1)).then(forged);

        assertThat(((Reply.RosterHistory) lab.call(6, new Call.SyncRoster(history)))
                        .history()
                        .changes())
                .hasSize(1);

        lab.assertRefuses(6, new Call.SyncRoster(history), "not approved");
        assertThat(lab.contentsOf(6)).contains(history.changes().get(0).id()).doesNotContain(forged.id());
    }

    @Test
    void aFailedCheckStopsTheSetsOpenGroupsAndOnlyALaterApprovalClearsIt() {
        Signed heldBack = CLUSTER.approve(new Act.ClearQuarantine());
        Bytes open = lab.openGroup(raw, THREE, Lab.Fault.NONE);
        assertThat(lab.signs(
                        raw,
                        THREE,
                        (from, index, message) -> List.of(
                                from == 2 && message.topic() == Opening.COMMITMENT
                                        ? Wiretap.flip(message, 0)
                                        : message)))
                .isFalse();
        Signed request = CLUSTER.requester()
                .sign(Statement.SignRequest.of(
                        CLUSTER.roster().cluster(), "raw", new byte[0], SignOptions.USUAL, Instant.now()));
        lab.assertRefuses(1, new Call.Sign(open, request, Optional.empty()), "quarantined as a set");

        lab.restart(1);
        lab.call(1, new Call.Administer(heldBack));
        lab.assertRefuses(
                1,
                new Call.OpenGroup(Bytes.random(16), "raw", raw.epoch().transcript(), THREE),
                "quarantined as a set");
        Signed later = CLUSTER.approve(new Act.ClearQuarantine());
        THREE.forEach(id -> lab.call(id, new Call.Administer(later)));

        assertThat(lab.signs(raw, THREE)).isTrue();
    }

    @Test
    void aQuarantineOfTheFirstReleaseKeepsItsReach(@TempDir Path folder) {
        Path file = folder.resolve("quarantine.json");
        DurableFiles.writeBytes(file, """
                {"version": 1, "lastClearing": 0, "sets": [
                  {"nodes": [2], "since": "2026-01-01T00:00:00Z", "reason": "%s"},
                  {"nodes": [1, 3, 4], "since": "2026-01-01T00:00:00Z", "reason": ""}]}""".formatted("x".repeat(5_000_000)).getBytes(UTF_8));
        Quarantine quarantine = new Quarantine(
                file, new AuditLog(folder, CLUSTER.localIdentity(1), Clock.systemUTC()), Clock.systemUTC());

        quarantine.requireClear(NodeSet.of(1, 2, 3), TrustModel.MAJORITY);
        assertThatThrownBy(() -> quarantine.requireClear(NodeSet.of(1, 2, 3), TrustModel.COMBINER))
                .hasMessageContaining("named node 2");
        assertThatThrownBy(() -> quarantine.requireClear(NodeSet.of(1, 3, 4), TrustModel.THRESHOLD))
                .hasMessageContaining("quarantined");
    }

    @Test
    void cheatingIsQuarantinedAndLoggedOnceAndSilenceNever(@TempDir Path folder) {
        Quarantine quarantine = new Quarantine(
                folder.resolve("quarantine.json"),
                new AuditLog(folder, CLUSTER.localIdentity(1), Clock.systemUTC()),
                Clock.systemUTC());
        RunSubject run = new RunSubject("key", THREE, TrustModel.MAJORITY);

        quarantine.judge(run, run.members(), new PeerLostException("it left"));
        assertThat(quarantine.sets()).isEmpty();
        quarantine.judge(run, run.members(), new CheatingException("a share is wrong"));
        quarantine.judge(run, run.members(), new CheatingException("a share is wrong"));
        assertThat(folder.resolve("audit.log")).content().containsOnlyOnce("a share is wrong");
    }

    @Test
    void theListOfQuarantinedSetsIsBounded(@TempDir Path folder) {
        Quarantine quarantine = new Quarantine(
                folder.resolve("quarantine.json"),
                new AuditLog(folder, CLUSTER.localIdentity(1), Clock.systemUTC()),
                Clock.systemUTC());
        for (int other = 10; other < 10 + Quarantine.MOST_SETS; other++) {
            NodeSet set = NodeSet.of(1, other);
            quarantine.requireClear(set, TrustModel.THRESHOLD);
            quarantine.judge(new RunSubject("key", set, TrustModel.THRESHOLD), set, new CheatingException("wrong"));
        }

        assertThatThrownBy(() -> quarantine.requireClear(NodeSet.of(1, 2), TrustModel.THRESHOLD))
                .hasMessageContaining("128 sets");
        quarantine.requireClear(NodeSet.of(1, 2, 3), TrustModel.MAJORITY);
    }

    @Test
    void anInstallationNeedsAnAdministratorAndEachSignatureCountsOnce() {
        Function<Integer, Signed> chain = length -> CLUSTER.administrator()
                .sign(new Statement.Installation(
                        CLUSTER.roster().cluster(), "web", Collections.nCopies(length, Bytes.EMPTY)));
        Supplier<Bytes> latest =
                () -> ((Reply.Attestation) lab.call(5, new Call.AttestInstallation("web", Bytes.EMPTY)))
                        .signed()
                        .unverified(Statement.LatestInstallation.class)
                        .digest();
        Signed first = chain.apply(1);
        Signed second = chain.apply(2);
        lab.assertRefuses(5, new Call.Install(CLUSTER.service().countersign(first)), "an administrator's signature");
        Stream.of(first, second, second).forEach(installation -> lab.call(5, new Call.Install(installation)));
        lab.restart(5);

        lab.assertRefuses(5, new Call.Install(WearTest.padded(first)), "a later chain");
        assertThat(latest.get()).isEqualTo(second.digest());
        lab.call(5, new Call.Install(chain.apply(1)));
        assertThat(latest.get()).isEqualTo(first.digest());
    }

    private static Signed expired() {
        return CLUSTER.administrator()
                .sign(new Proposal(
                        CLUSTER.roster().cluster(),
                        Optional.of("ca"),
                        1,
                        System.currentTimeMillis() + 1000,
                        Instant.EPOCH,
                        SET_POLICY));
    }

    private static Signed word(Signed terms, int... nodes) {
        Statement statement = new Statement.Terms(
                CLUSTER.roster().cluster(), "", "ca", Bytes.EMPTY, terms.digest(), false, Bytes.EMPTY);
        return Arrays.stream(nodes)
                .mapToObj(id -> CLUSTER.localIdentity(id).sign(statement))
                .reduce(Signed::merge)
                .orElseThrow();
    }
}
