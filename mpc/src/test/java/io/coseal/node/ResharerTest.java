package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariants "untrusted service" and "no lost key": what a node checks before it takes part in a new epoch. Each refusal comes before any run. */
class ResharerTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final List<Integer> FOUR = List.of(1, 2, 3, 4);
    private static final Founding CLUSTER = Lab.CLUSTER;

    private Lab lab;
    private HeldKey first;
    private HeldKey second;
    private KeyRecord key;

    @BeforeEach
    void createAndRefresh(@TempDir Path folder) {
        lab = new Lab(folder);
        first = lab.create("key", Lab.SPEC, FOUR, Optional.empty());
        lab.commit(FOUR, Lab.merge(lab.attest(FOUR, Lab.reshare(first, new Act.Refresh(), THREE, 2), Lab.Fault.NONE)));
        second = lab.held(1, "key").orElseThrow();
        key = Lab.recordOf(second.key());
    }

    @AfterEach
    void close() {
        lab.close();
    }

    /** Node 4 does not deal, so nothing but this stops old shares from coming back. */
    @Test
    void aHolderRefusesAnOlderEpochUnlessTheAdministratorsKnewOfItsOwn() {
        lab.assertRefuses(4, call(first, CLUSTER.approve("key", 1, new Act.Refresh()), 3), "a later epoch");
        lab.assertRefuses(4, call(first, CLUSTER.approve("key", 2, new Act.ScheduleRefresh(1)), 3), "a later epoch");
        lab.assertRefuses(
                4,
                new Call.Reshare(
                        Bytes.EMPTY, first, CLUSTER.approve("key", 2, new Act.Refresh()), THREE, 3, Instant.now()),
                "id is malformed");
    }

    /** A refresh would keep the older charter, and so undo a move of the key. */
    @Test
    void anOlderEpochUnderAnotherCharterTakesAnApprovedMove() {
        KeyRecord older = Lab.recordOf(first.key());
        HeldKey base = forged(Lab.SPEC, key.publicKey(), older.epoch());
        Signed move = CLUSTER.approve("key", 2, Act.Reshare.of(older, FOUR, Lab.SPEC));

        lab.assertRefuses(4, call(base, CLUSTER.approve("key", 2, new Act.Refresh()), 3), "a later epoch");
        lab.assertRefuses(4, new Call.Reshare(Bytes.EMPTY, base, move, THREE, 3, Instant.now()), "id is malformed");
    }

    /** New holders take both on the dealers' word. */
    @Test
    void aDealerVouchesOnlyForItsOwnRecordAndPolicy() {
        HeldKey other = forged(Lab.SPEC, key.publicKey());

        Stream.of(
                        new HeldKey(other.key(), other.charter(), second.terms()),
                        new HeldKey(second.key(), second.charter(), other.terms()))
                .forEach(base -> lab.assertRefuses(
                        1, Lab.reshare(base, new Act.Refresh(), THREE, 3), "another epoch or another policy"));
    }

    @Test
    void aMoveIsLoggedAndEndsTheApprovalsThatARefreshOutlasts() {
        Signed move = CLUSTER.approve("key", 2, Act.Reshare.of(key, THREE, Lab.SPEC));
        KeyRecord moved = Lab.recordOf(Lab.merge(lab.attest(THREE, call(second, move, 3), Lab.Fault.NONE)));

        assertThat(lab.folderOf(1).audit().resolve("audit.log")).content().contains(move.id());
        assertThat(key.epoch().since()).isOne();
        assertThat(moved.epoch().since()).isEqualTo(3);
        assertThat(moved.charter()).isEqualTo(move.digest());
    }

    @Test
    void anApprovalMustBeOfThisKeyThisEpochAndAnActThatMakesOne() {
        Stream.of(
                        CLUSTER.approve("key", 1, new Act.Refresh()),
                        CLUSTER.approve("key", 3, new Act.Refresh()),
                        CLUSTER.approve("other", 2, new Act.Refresh()),
                        CLUSTER.approve("key", 2, new Act.AdoptCa("ca", List.of())),
                        CLUSTER.approve("key", 0, new Act.ScheduleRefresh(1)),
                        CLUSTER.approve("key", 2, new Act.ScheduleRefresh(3600)))
                .forEach(approval -> lab.assertRefuses(1, call(second, approval, 3), "does not allow a new epoch"));
        lab.assertRefuses(1, call(second, CLUSTER.approve("other", 2, new Act.ScheduleRefresh(1)), 3), "overtaken");
        Stream.of(new Act.Refresh(), new Act.ScheduleRefresh(1))
                .forEach(act -> lab.assertRefuses(
                        1,
                        call(second, CLUSTER.service().countersign(CLUSTER.approve("key", 2, act)), 3),
                        "and has 0"));
        Act ofAnother = new Act.Reshare(Lab.SPEC, THREE, false, Bytes.random(8), Optional.empty());
        lab.assertRefuses(1, call(second, CLUSTER.approve("key", 2, ofAnother), 3), "for another key");
    }

    @Test
    void theNewEpochsNumberAndTimeAreInRange() {
        Signed approval = CLUSTER.approve("key", 2, new Act.Refresh());
        Stream.of(
                        call(second, approval, Long.MAX_VALUE),
                        call(second, CLUSTER.approve("key", 2, new Act.ScheduleRefresh(1)), 2),
                        new Call.Reshare(
                                Bytes.random(16),
                                second,
                                approval,
                                THREE,
                                3,
                                Instant.now().plusSeconds(600)),
                        new Call.Reshare(
                                Bytes.random(16),
                                second,
                                approval,
                                THREE,
                                3,
                                Instant.now().minusSeconds(600)))
                .forEach(call -> lab.assertRefuses(2, call, "out of range"));
    }

    @Test
    void theDealersAreASigningSet() {
        Stream.of(List.of(1, 2), FOUR, List.of(1, 2, 5))
                .forEach(dealers ->
                        lab.assertRefuses(1, Lab.reshare(second, new Act.Refresh(), dealers, 3), "not a signing set"));
        lab.assertRefuses(1, Lab.reshare(second, new Act.Refresh(), List.of(0, 1, 2), 3), "ids start at 1");
    }

    @Test
    void theBaseIsARecordThatItsNodesSignedAndTheAdministratorsOrdered() {
        Signed partial =
                new Signed(second.key().statement(), second.key().endorsements().subList(0, 3));

        lab.assertRefuses(
                5,
                Lab.reshare(new HeldKey(partial, second.charter(), second.terms()), new Act.Refresh(), THREE, 3),
                "not signed by all");
        lab.assertRefuses(
                5,
                Lab.reshare(
                        new HeldKey(second.key(), CLUSTER.approve("key", 2, new Act.Refresh()), second.terms()),
                        new Act.Refresh(),
                        THREE,
                        3),
                "not of a key that the administrators approved");
    }

    /** Retired identities could sign such records. */
    @Test
    void aHolderRefusesARecordOfAnotherKeyOrAnotherKindOfKey() {
        KeySpec ca = Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);

        lab.assertRefuses(
                4, Lab.reshare(forged(Lab.SPEC, Bytes.random(8)), new Act.Refresh(), THREE, 3), "holds another key");
        lab.assertRefuses(
                4, Lab.reshare(forged(ca, key.publicKey()), new Act.Refresh(), THREE, 3), "another kind of key");
        lab.assertRefuses(
                1,
                Lab.reshare(forged(Lab.SPEC, key.publicKey()), new Act.Refresh(), THREE, 3),
                "another epoch or another policy");
    }

    /** The dealers hold a key that the record does not name. */
    @Test
    void aNewHolderRefusesSharesOfAnotherKey() {
        HeldKey base = forged(Lab.SPEC, Bytes.random(8));
        KeyRecord named = Lab.recordOf(base.key());
        for (int id : THREE) {
            KeyShare share = lab.shareOf(id, "key");
            Path file = lab.folderOf(id).shares().resolve("key.json");
            DurableFiles.delete(file);
            DurableFiles.delete(lab.folderOf(id).policies().resolve("key.json"));
            ShareStore store = lab.storeOf(id);
            store.putPending(base.key(), base.charter(), share);
            store.commit(named, base.key(), Optional.empty());
            lab.restart(id);
        }

        lab.attest(
                List.of(1, 2, 3, 5),
                Lab.reshare(base, Act.Reshare.of(named, List.of(2, 3, 5), Lab.SPEC), THREE, 3),
                Lab.Fault.NONE);

        assertThat(lab.failureOf(5)).hasMessage("the dealers shared another key");
    }

    @Test
    void triesHaveARate() {
        Call malformed = new Call.Reshare(
                Bytes.EMPTY, second, CLUSTER.approve("key", 2, new Act.Refresh()), THREE, 3, Instant.now());

        assertThat(Stream.generate(() -> catchThrowable(() -> lab.call(6, malformed)))
                        .limit(300))
                .anySatisfy(refusal -> assertThat(refusal).hasMessageContaining("reshares a minute"));
    }

    @Test
    void aNodeCommitsOnlyAnEpochThatItHoldsAShareOf() {
        Path file = lab.folderOf(4).shares().resolve("key.json");
        DurableFiles.delete(file);
        lab.restart(4);

        lab.assertRefuses(4, new Call.CommitKey(second.key(), Optional.empty()), "holds no share of epoch 2");
    }

    private static Call call(HeldKey base, Signed approval, long epoch) {
        return new Call.Reshare(
                Bytes.random(16), base, approval, THREE, epoch, Instant.now().plusSeconds(5));
    }

    private HeldKey forged(KeySpec spec, Bytes publicKey) {
        return forged(spec, publicKey, key.epoch());
    }

    private HeldKey forged(KeySpec spec, Bytes publicKey, KeyRecord.Epoch epoch) {
        Signed charter = CLUSTER.approve("key", 0, new Act.CreateKey(spec, FOUR, Optional.empty()));
        KeyRecord record =
                new KeyRecord(key.cluster(), 0, "key", spec, FOUR, charter.digest(), epoch, false, publicKey);
        return new HeldKey(
                FOUR.stream()
                        .map(id -> CLUSTER.localIdentity(id).sign(record))
                        .reduce(Signed::merge)
                        .orElseThrow(),
                charter,
                charter);
    }
}
