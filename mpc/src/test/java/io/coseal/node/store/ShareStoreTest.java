package io.coseal.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Founding;
import io.coseal.node.Custodians;
import io.coseal.node.Lab;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Signed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "no lost key", at node 1 alone: which records make it keep or erase a share. The shares here are just bytes. */
class ShareStoreTest {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final List<Integer> OURS = List.of(1, 2, 3);
    private static final Bytes PUBLIC_KEY = Bytes.random(8);
    private static final Signed CHARTER =
            CLUSTER.approve("key", 0, new Act.CreateKey(Lab.SPEC, OURS, Optional.empty()));

    @TempDir
    Path folder;

    private ShareStore store;

    @BeforeEach
    void commitEpochFive() {
        store = open();
        acknowledge(epoch(5, OURS));
        commit(epoch(5, OURS), OURS);
    }

    @Test
    void anEpochIsAcknowledgedOnceAndInRisingOrder() {
        acknowledge(epoch(7, OURS));

        assertThat(List.of(5, 6, 7))
                .allSatisfy(number -> assertThatThrownBy(() -> acknowledge(epoch(number, OURS)))
                        .hasMessageContaining("already"));
    }

    @Test
    void aCommitErasesEarlierSharesKeepsLaterOnesAndIsNeverUndone() {
        Stream.of(6, 7, 8).forEach(number -> acknowledge(epoch(number, OURS)));
        Stream.of(7, 7, 5).forEach(number -> commit(epoch(number, OURS), OURS));

        assertThat(committed()).containsExactly(7L);
        assertThat(pending()).containsExactly(8L).isEqualTo(numbers(open().pendingSuccessors()));
        assertThat(store.hasPending("key")).isTrue();
        assertThat(store.hasPending("other")).isFalse();
    }

    @Test
    void anotherKeyOfTheSameNameReplacesNothing() {
        KeyRecord own = epoch(6, OURS);
        KeyRecord other = new KeyRecord(
                own.cluster(), 0, "key", own.spec(), OURS, own.charter(), own.epoch(), false, Bytes.random(8));
        acknowledge(other);

        assertThatThrownBy(() -> commit(other, OURS)).hasMessageContaining("another key");
        assertThat(store.hasPending("key")).isFalse();
    }

    @Test
    void aNodeThatLeavesErasesOnlyOnALaterEpochThatItsHoldersAndAnHonestPartnerSigned() {
        List<Integer> theirs = List.of(4, 5, 6);
        acknowledge(epoch(6, OURS));

        commit(epoch(4, theirs), List.of(2, 3, 4, 5, 6));
        commit(epoch(7, theirs), List.of(2, 3, 4, 5));
        commit(epoch(7, theirs), List.of(3, 4, 5, 6));
        assertThat(committed()).containsExactly(5L);
        assertThat(pending()).containsExactly(6L);

        commit(epoch(7, theirs), List.of(2, 3, 4, 5, 6));
        assertThat(committed()).isEmpty();
        assertThat(pending()).isEmpty();
    }

    /** Only a custodian key moves without its nodes. */
    @Test
    void anApprovedMoveAloneErasesNothing() {
        List<Integer> theirs = List.of(4, 5, 6);
        KeyRecord own = epoch(5, OURS);
        Signed move = CLUSTER.approve("key", 5, Act.Reshare.of(own, theirs, Lab.SPEC));
        KeyRecord moved = new KeyRecord(
                own.cluster(),
                0,
                "key",
                own.spec(),
                theirs,
                move.digest(),
                epoch(6, theirs).epoch(),
                false,
                PUBLIC_KEY);

        store.commit(moved, signed(moved, theirs), Optional.of(move));

        assertThat(CLUSTER.roster().isChartered(signed(moved, theirs), move)).isTrue();
        assertThat(committed()).containsExactly(5L);
    }

    @Test
    void aComputingNodeLetsAKeyGoOnlyOnAMoveThatTodaysAdministratorsApproved(@TempDir Path elsewhere) {
        Roster roster = CLUSTER.roster();
        ShareStore computing = new ShareStore(elsewhere, CLUSTER.nodes().get(0).sealingKey(), 1, roster);
        KeyRecord own = inCustody(5, List.of(1, 2), CHARTER);
        computing.putPending(signed(own, List.of(1)), CHARTER, Bytes.EMPTY, new byte[0]);
        computing.commit(own, signed(own, own.nodes()), Optional.empty());
        Signed move = CLUSTER.approve("key", 5, Act.Reshare.of(own, List.of(4, 5), own.spec()));
        KeyRecord moved = inCustody(6, List.of(4, 5), move);
        Signed record = CLUSTER.custodians().stream()
                .map(keyring -> keyring.newest().sign(moved))
                .reduce(signed(moved, moved.nodes()), Signed::merge);

        computing.commit(moved, record, Optional.of(CLUSTER.approve("key", 5, new Act.Refresh())));
        assertThat(computing.committed()).as("under some other approval").hasSize(1);

        Identity successor = Identity.generate("admin");
        String members = Json.write(roster.current())
                .replace("\"generation\":0", "\"generation\":1")
                .replace(Json.write(CLUSTER.administrator().publicPart()), Json.write(successor.publicPart()));
        roster.follow(CLUSTER.history().then(CLUSTER.approve(new Act.SetRoster(Json.read(members, Membership.class)))));
        computing.commit(moved, record, Optional.of(move));
        assertThat(computing.committed())
                .as("on a retired administrator's word")
                .hasSize(1);

        computing.commit(moved, record, Optional.of(successor.countersign(move)));
        assertThat(computing.committed()).isEmpty();
    }

    @Test
    void aStartErasesWhatACrashLeftBehindAndPassesOverCopies() throws IOException {
        Stream.of(6, 7).forEach(number -> acknowledge(epoch(number, OURS)));
        Map<Path, byte[]> left = DurableFiles.list(folder.resolve("pending"), "*").stream()
                .collect(Collectors.toMap(file -> file, file -> DurableFiles.readBytes(file, 1 << 20)));
        Files.copy(folder.resolve("key.json"), folder.resolve("copy.json"));
        commit(epoch(7, OURS), OURS);
        left.forEach(DurableFiles::writeBytes);
        Path temporary = Files.createFile(folder.resolve("key.json.tmp"));

        assertThat(committed()).containsExactly(7L);
        assertThat(folder.resolve("pending")).isEmptyDirectory();
        assertThat(temporary).doesNotExist();
        Files.delete(folder.resolve("key.json"));
        assertThat(committed()).isEmpty();
    }

    @Test
    void anotherNodesShareIsRefusedAtTheStart() {
        assertThatThrownBy(() -> new ShareStore(folder, CLUSTER.nodes().get(0).sealingKey(), 2, CLUSTER.roster()))
                .hasMessageContaining("is not this node's");
    }

    private ShareStore open() {
        return new ShareStore(folder, CLUSTER.nodes().get(0).sealingKey(), 1, CLUSTER.roster());
    }

    /** As a restart finds them. */
    private List<Long> committed() {
        return numbers(open().committed());
    }

    private List<Long> pending() {
        return numbers(store.pendingSuccessors());
    }

    private void acknowledge(KeyRecord key) {
        store.putPending(signed(key, List.of(1)), CHARTER, Bytes.EMPTY, new byte[8]);
    }

    private void commit(KeyRecord key, List<Integer> signers) {
        store.commit(key, signed(key, signers), Optional.empty());
    }

    private static List<Long> numbers(List<ShareStore.Stored> shares) {
        return shares.stream().map(stored -> stored.key().epoch().number()).toList();
    }

    private static KeyRecord epoch(long number, List<Integer> nodes) {
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(number, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of());
        return new KeyRecord(
                CLUSTER.roster().cluster(), 0, "key", Lab.SPEC, nodes, CHARTER.digest(), epoch, false, PUBLIC_KEY);
    }

    private static KeyRecord inCustody(long number, List<Integer> nodes, Signed charter) {
        return new KeyRecord(
                CLUSTER.roster().cluster(),
                0,
                "key",
                Custodians.spec(0, 1),
                nodes,
                charter.digest(),
                epoch(number, OURS).epoch(),
                false,
                PUBLIC_KEY);
    }

    private static Signed signed(KeyRecord key, List<Integer> nodes) {
        return nodes.stream()
                .map(id -> CLUSTER.localIdentity(id).sign(key))
                .reduce(Signed::merge)
                .orElseThrow();
    }
}
