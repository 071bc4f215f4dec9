package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "bounded cost": what a service can make a node store or hold. */
class WearTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final KeySpec CA = Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);
    private static final Policy POLICY = Policy.standard(Draft.ISSUER, PermittedNames.ANY);
    private static final String JUNK = "junk-signer";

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
    void noSignatureThatDoesNotVerifyReachesTheDisk() {
        Signed charter = padded(Lab.CLUSTER.approve("key", 0, new Act.CreateKey(CA, THREE, Optional.of(POLICY))));
        Signed record = Lab.merge(
                lab.attest(THREE, new Call.CreateKey(Bytes.random(16), charter, Optional.empty()), Lab.Fault.NONE));
        assertThat(lab.contentsOf(1).contains(JUNK)).as("a pending share").isFalse();
        lab.commit(THREE, padded(record));
        Signed terms = padded(Lab.CLUSTER.approve("key", 1, new Act.SetPolicy(POLICY)));
        THREE.forEach(id -> lab.call(id, new Call.Administer(terms)));
        lab.call(1, new Call.Administer(padded(Lab.CLUSTER.approve("key", 1, new Act.ScheduleRefresh(60)))));
        Act move = Act.Reshare.of(Lab.recordOf(record), List.of(2, 3, 4), CA);
        assertThat(lab.attest(
                        List.of(1, 2, 3, 4),
                        Lab.reshare(new HeldKey(record, charter, terms), move, THREE, 2),
                        Lab.Fault.NONE))
                .hasSize(4);
        lab.call(1, new Call.SyncRoster(Lab.CLUSTER.history().then(padded(Lab.CLUSTER.renewal(1)))));

        for (int id : List.of(1, 4)) {
            assertThat(lab.contentsOf(id).length()).isLessThan(400_000);
            lab.restart(id);
        }
        assertThat(lab.held(1, "key").orElseThrow().terms().statement()).isEqualTo(terms.statement());
        assertThat(lab.folderOf(1).roster().generation()).isOne();
    }

    @Test
    void anActThatIsRepeatedAddsNothing() {
        lab.create("key", CA, THREE, Optional.of(POLICY));
        Signed clearing = Lab.CLUSTER.approve(new Act.ClearQuarantine());
        for (Signed approval : List.of(
                Lab.CLUSTER.approve("key", 1, new Act.ScheduleRefresh(60)),
                Lab.CLUSTER.approve("key", 1, new Act.SetPolicy(POLICY)),
                clearing)) {
            lab.call(1, new Call.Administer(approval));
            assertThat(lab.contentsOf(1)).contains(approval.id());

            assertAddsNothing(() -> lab.call(1, new Call.Administer(approval)));
        }
    }

    @Test
    void refreshesThatAreNeverCommittedStopUntilTheAdministratorsAskAgain() {
        HeldKey base = lab.create("key", Lab.SPEC, THREE, Optional.empty());
        Signed schedule = Lab.CLUSTER.approve("key", 1, new Act.ScheduleRefresh(1));
        LongFunction<Map<Integer, Signed>> scheduled = number -> lab.attest(
                THREE,
                new Call.Reshare(
                        Bytes.random(16),
                        base,
                        schedule,
                        THREE,
                        number,
                        Instant.now().plusSeconds(5)),
                Lab.Fault.NONE);
        assertThat(scheduled.apply(2)).hasSize(3);
        assertAddsNothing(() -> assertThat(scheduled.apply(2)).isEmpty());
        LongStream.rangeClosed(3, 9)
                .forEach(number -> assertThat(scheduled.apply(number)).hasSize(3));
        lab.restart(1);

        assertAddsNothing(() -> assertThat(scheduled.apply(10)).isEmpty());

        assertThat(lab.failureOf(1)).hasMessageContaining("coseal key refresh");
        lab.commit(
                THREE, Lab.merge(lab.attest(THREE, Lab.reshare(base, new Act.Refresh(), THREE, 11), Lab.Fault.NONE)));
        assertThat(lab.folderOf(1).shares().resolve("pending")).isEmptyDirectory();
    }

    @Test
    void aRefusalIsLoggedOnceAndOnlyForARequestThatSomeoneSigned() {
        KeyRecord key =
                Lab.recordOf(lab.create("key", CA, THREE, Optional.of(POLICY)).key());
        Bytes group = lab.openGroup(key, THREE, Lab.Fault.NONE);
        Statement request = Statement.SignRequest.of(
                Lab.CLUSTER.roster().cluster(), "key", new byte[1], SignOptions.USUAL, Instant.now());
        Consumer<Identity> send = from -> assertThatThrownBy(() -> lab.call(
                        1, new CallEnvelope(new Call.Sign(group, from.sign(request), Optional.empty()), new byte[1])))
                .isInstanceOf(CosealException.class);
        Supplier<Long> logged =
                () -> DurableFiles.read(lab.folderOf(1).audit().resolve("checkpoint.json"), CheckpointFile.class)
                        .checkpoint
                        .unverified(Statement.Checkpoint.class)
                        .entries();
        long before = logged.get();

        send.accept(Identity.generate("stranger"));
        assertThat(logged.get()).isEqualTo(before);
        send.accept(Lab.CLUSTER.requester());
        send.accept(Lab.CLUSTER.requester());
        assertThat(logged.get()).isEqualTo(before + 1);
    }

    /** Each of them would take fifty times its two bytes. */
    @Test
    void aCallOfCountlessTinyValuesIsRefused() {
        Call call = new Call.OpenGroup(Bytes.EMPTY, "key", Bytes.EMPTY, Collections.nCopies(70_000, 1));

        assertThatThrownBy(() -> CallEnvelope.decode(CallEnvelope.of(call).encode()))
                .hasMessageContaining("more than 65536 values");
    }

    private record CheckpointFile(int version, Signed checkpoint) {}

    private void assertAddsNothing(Runnable repeated) {
        int before = lab.contentsOf(1).length();
        repeated.run();
        assertThat(lab.contentsOf(1).length()).isEqualTo(before);
    }

    static Signed padded(Signed signed) {
        return signed.merge(new Signed(
                signed.statement(), List.of(new Signed.Endorsement(JUNK, Bytes.of(new byte[4 << 20])))));
    }
}
