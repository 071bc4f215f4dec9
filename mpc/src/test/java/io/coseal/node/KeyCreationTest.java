package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.ImportedShares;
import io.coseal.node.call.Reply;
import io.coseal.node.run.RunAdmission;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "untrusted service": what a node checks before it takes part in making or importing a key. */
class KeyCreationTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final Founding CLUSTER = Lab.CLUSTER;
    static final WholeKey KEY = WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]);
    private static final Act.CreateKey GENERATE = new Act.CreateKey(Lab.SPEC, THREE, Optional.empty());

    private Lab lab;

    @BeforeEach
    void start(@TempDir Path folder) {
        lab = new Lab(folder);
    }

    @AfterEach
    void close() {
        lab.close();
    }

    @Test
    void aKeyIsMadeOnlyAsTheAdministratorsOrdered() {
        Map.of(
                        CLUSTER.service().countersign(CLUSTER.approve("key", 0, GENERATE)), "and has 0",
                        CLUSTER.approve("key", 1, GENERATE), "not for creating a key",
                        CLUSTER.approve("key", 0, new Act.Refresh()), "not for creating a key",
                        CLUSTER.approve(
                                        "key",
                                        0,
                                        new Act.CreateKey(Custodians.spec(0, 1), List.of(1, 2), Optional.empty())),
                                "made in a sitting",
                        importing("key", "admin"), "must be delivered")
                .forEach((approval, why) ->
                        lab.assertRefuses(1, new Call.CreateKey(Bytes.random(16), approval, Optional.empty()), why));
    }

    @Test
    void aNameIsTakenOnceWhateverItsCase() {
        Signed heldBack = Lab.merge(lab.attest(THREE, Lab.creation("key", THREE), Lab.Fault.NONE));
        HeldKey key = lab.create("key", Lab.SPEC, THREE, Optional.empty());

        lab.assertRefuses(1, Lab.creation("KEY", THREE), "exists");
        lab.assertRefuses(1, new Call.CommitKey(heldBack, Optional.empty()), "another key key exists");
        assertThat(lab.attest(
                        List.of(1),
                        new Call.CreateKey(Bytes.random(16), key.charter(), Optional.empty()),
                        Lab.Fault.NONE))
                .containsEntry(1, key.key());
    }

    /** The other nodes never join these runs. */
    @Test
    void onlyAFewRunsStartAtOnceAndOneForEachName() {
        AtomicInteger started = new AtomicInteger();
        lab.network().setBackground((from, index, message) -> {
            started.addAndGet(index == 0 ? 1 : 0);
            return List.of(message);
        });
        List<CompletableFuture<Reply>> waiting = IntStream.range(0, RunAdmission.MOST_STARTING)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> lab.call(1, Lab.creation("key-" + i, THREE)), task -> new Thread(task).start()))
                .toList();
        Lab.await(() -> started.get() == RunAdmission.MOST_STARTING);

        lab.assertRefuses(1, Lab.creation("KEY-0", THREE), "being created already");
        lab.assertRefuses(1, Lab.creation("another", THREE), "runs are starting already");

        lab.network().endRuns();
        Lab.await(() -> waiting.stream().allMatch(CompletableFuture::isCompletedExceptionally));
        assertThat(lab.attest(THREE, Lab.creation("another", THREE), Lab.Fault.NONE))
                .hasSize(3);
    }

    @Test
    void anInboxOpensOnlyForAnApprovedImport() {
        lab.assertRefuses(1, new Call.OpenInbox(CLUSTER.approve("key", 0, GENERATE)), "not for importing");
        lab.assertRefuses(1, new Call.OpenInbox(CLUSTER.approve("key", 0, new Act.Refresh())), "not for importing");
        lab.assertRefuses(1, new Call.OpenInbox(CLUSTER.service().countersign(importing("key", "admin"))), "and has 0");
    }

    @Test
    void onlyTheNamedImporterDeliversAndOnlyTheApprovedKey() {
        Signed approval = importing("key", "admin");
        Signed ofAnother = importing("key", "other");
        WholeKey otherKey =
                WholeKey.fromSeed(ParameterSet.ML_DSA_44, Bytes.random(32).toArray());

        assertRefused(
                approval,
                CLUSTER.requester().countersign(delivery(lab, approval, KEY)),
                "not delivered by the importer");
        assertRefused(ofAnother, delivery(lab, ofAnother, KEY), "not delivered by the importer");
        assertRefused(approval, delivery(lab, importing("key", "admin"), KEY), "not delivered by the importer");
        assertRefused(approval, delivery(lab, approval, otherKey), "not of the public key that was approved");
    }

    @Test
    void anInboxServesOnceAndANewerOneReplacesIt() {
        Signed approval = importing("key", "admin");
        Signed stale = delivery(lab, approval, KEY);
        Signed spent = delivery(lab, approval, KEY);
        assertRefused(approval, stale, "current inbox");
        assertRefused(approval, spent, "current inbox");

        Signed record = Lab.merge(lab.attest(
                THREE,
                new Call.CreateKey(Bytes.random(16), approval, Optional.of(delivery(lab, approval, KEY))),
                Lab.Fault.NONE));
        lab.commit(THREE, record);

        assertThat(lab.signs(Lab.recordOf(record), THREE)).isTrue();
    }

    @Test
    void aShareOfAnotherNodeStopsTheStart() throws IOException {
        lab.create("key", Lab.SPEC, THREE, Optional.empty());
        Files.copy(
                lab.folderOf(1).shares().resolve("key.json"),
                lab.folderOf(4).shares().resolve("key.json"));

        assertThatThrownBy(() -> lab.restart(4)).hasMessageContaining("is not this node's");
    }

    private void assertRefused(Signed approval, Signed delivery, String why) {
        lab.assertRefuses(1, new Call.CreateKey(Bytes.random(16), approval, Optional.of(delivery)), why);
    }

    static Signed importing(String key, String importer) {
        Act.Origin origin = new Act.Origin(
                Lab.SPEC.algorithm().subjectPublicKeyInfo(KEY.publicKey().encode()), importer);
        return CLUSTER.approve(key, 0, new Act.CreateKey(Lab.SPEC, THREE, Optional.empty(), Optional.of(origin)));
    }

    static Signed delivery(Lab lab, Signed approval, WholeKey key) {
        List<KeyShare> shares = KeyCreation.deal(key, TrustSchemes.committee(Lab.SPEC, THREE));
        List<KemEnvelope> parcels = THREE.stream()
                .map(id -> KemEnvelope.of(
                        ((Reply.Attestation) lab.call(id, new Call.OpenInbox(approval)))
                                .signed()
                                .unverified(Statement.Inbox.class)
                                .publicKey(),
                        shares.get(id - 1).encode(),
                        approval.digest().toArray()))
                .toList();
        ImportedShares dealing = new ImportedShares(Bytes.of(key.publicKey().encodeInFull()), parcels);
        return CLUSTER.administrator()
                .sign(new Statement.Delivery(
                        CLUSTER.roster().cluster(), approval.digest(), Bytes.of(Json.bytes(dealing))));
    }
}
