package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Internals;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.record.RecordDatabase;
import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.KeyTestMessage;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.Names;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "untrusted service": what a node checks of a request before it signs. */
class RequestSignerTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final Roster ROSTER = Lab.CLUSTER.roster();
    private static final Identity ADMINISTRATOR = Lab.CLUSTER.administrator();
    private static final Identity REQUESTER = Lab.CLUSTER.requester();
    private static final KeySpec CA = Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);
    private static final Policy FOR_SERVICE = Policy.forOutsideCa(Draft.ISSUER, "service");
    private static final byte[] LEAF = new Draft(CA.algorithm()).encode();
    private static final byte[] SUBORDINATE = new Draft(CA.algorithm())
            .with(Extension.basicConstraints, new BasicConstraints(true))
            .encode();

    private static Lab lab;

    @BeforeAll
    static void createKeys(@TempDir Path folder) {
        lab = new Lab(folder);
        lab.create("ca", CA, THREE, Optional.of(FOR_SERVICE));
        lab.create("bare", CA, THREE, Optional.empty());
        lab.create("raw", Lab.SPEC, List.of(1, 2, 3, 4), Optional.empty());
    }

    @AfterAll
    static void close() {
        lab.close();
    }

    @Test
    void aPolicyServesOnlyItsRequestersAndAdministrators() {
        assertThat(refusal("ca", REQUESTER, LEAF, Optional.empty())).contains("\"requesters\"");
        assertThat(refusal("ca", REQUESTER, KeyTestMessage.fresh(), Optional.empty()))
                .contains("\"requesters\"");
        assertThat(refusal("ca", Lab.CLUSTER.service(), LEAF, Optional.empty())).isEmpty();
        assertThat(refusal("ca", ADMINISTRATOR, LEAF, Optional.empty())).isEmpty();
        assertThat(refusal("ca", Identity.generate("service"), LEAF, Optional.empty()))
                .contains("not signed by anyone");
    }

    @Test
    void aKeyWithNoPolicySignsOnlyKeyTests() {
        assertThat(refusal("bare", REQUESTER, LEAF, Optional.empty())).contains("no policy yet");
        assertThat(refusal("bare", REQUESTER, KeyTestMessage.fresh(), Optional.empty()))
                .isEmpty();
        byte[] test = KeyTestMessage.fresh();
        Statement withContext = Statement.SignRequest.of(
                ROSTER.cluster(), "bare", test, new SignOptions(Bytes.random(1), false, false), Instant.now());
        assertThat(refusal("bare", REQUESTER.sign(withContext), test, Optional.empty()))
                .contains("no policy yet");
    }

    @Test
    void keyTestsHaveARateOfTheirOwn() {
        RequestSigner signer = signerOfItsOwn(lab.folderOf(1).path().resolve("scratch"));
        ShareStore.Stored stored = lab.storeOf(1).requireCommitted("bare");
        byte[] test = KeyTestMessage.fresh();
        Signed order = request("bare", REQUESTER, test);

        assertThatThrownBy(() -> IntStream.range(0, 3000)
                        .forEach(i -> signer.admit(stored, new NodeSet(THREE), order, Optional.empty(), test)))
                .hasMessageContaining("key tests a minute");
    }

    @Test
    void aCaCertificateNeedsAQuorumOnTheseVeryBytesAndThisKey() {
        Act act = new Act.SignForCa(Bytes.of(SUBORDINATE), Optional.empty());
        Map.of(
                        REQUESTER.countersign(Lab.CLUSTER.approve("ca", 1, act)), "and has 0",
                        Lab.CLUSTER.approve("ca", 1, new Act.SignForCa(Bytes.of(LEAF), Optional.empty())),
                                "not for these bytes",
                        Lab.CLUSTER.approve("ca", 1, new Act.Refresh()), "not for these bytes",
                        Lab.CLUSTER.approve("bare", 1, act), "not for epoch 1 of key ca",
                        Lab.CLUSTER.approve("ca", 0, act), "not for epoch 1 of key ca",
                        Lab.CLUSTER.approve("ca", 2, act), "not for epoch 1 of key ca",
                        ADMINISTRATOR.sign(new Proposal(
                                        ROSTER.cluster(),
                                        Optional.of("ca"),
                                        1,
                                        System.currentTimeMillis(),
                                        Instant.EPOCH,
                                        act)),
                                "expired")
                .forEach((approval, why) -> assertThat(refusal("ca", REQUESTER, SUBORDINATE, Optional.of(approval)))
                        .contains(why));
        assertThat(refusal("ca", ADMINISTRATOR, SUBORDINATE, Optional.empty())).contains("\"approval\"");
        assertThat(refusal("ca", REQUESTER, SUBORDINATE, Optional.of(Lab.CLUSTER.approve("ca", 1, act))))
                .isEmpty();
    }

    @Test
    void settingAPolicyWithdrawsEarlierApprovals() {
        Signed approval = Lab.CLUSTER.approve("ca", 1, new Act.SignForCa(Bytes.of(SUBORDINATE), Optional.empty()));
        assertThat(refusal("ca", REQUESTER, SUBORDINATE, Optional.of(approval))).isEmpty();

        setPolicyAgain();

        assertThat(refusal("ca", REQUESTER, SUBORDINATE, Optional.of(approval))).contains("overtaken");
    }

    @Test
    void aRequestThatWaitedWhileThePolicyChangedReleasesNothing() {
        Bytes group = lab.openGroup(key("ca"), THREE, Lab.Fault.NONE);
        AtomicBoolean pending = new AtomicBoolean(true);
        Set<Topic> sent = ConcurrentHashMap.newKeySet();

        lab.ask(
                THREE,
                new CallEnvelope(new Call.Sign(group, request("ca", ADMINISTRATOR, LEAF), Optional.empty()), LEAF),
                Reply.Result.class,
                (from, index, message) -> {
                    if (message.topic() == Opening.VERDICT && from == 1 && pending.getAndSet(false)) {
                        setPolicyAgain();
                    }
                    if (from == 1) {
                        sent.add(message.topic());
                    }
                    return List.of(message);
                });

        assertThat(lab.failureOf(1)).hasMessageContaining("the policy changed");
        assertThat(sent).contains(Opening.VERDICT).doesNotContain(Opening.RESPONSE);
    }

    @Test
    void aRequestThatExpiredWhileItWaitedReleasesNothing() {
        RequestSigner signer = signerOfItsOwn(lab.folderOf(1).path().resolve("scratch"));
        ShareStore.Stored stored = lab.storeOf(1).requireCommitted("raw");
        RequestSigner.Admitted admitted =
                signer.admit(stored, new NodeSet(THREE), request("raw", REQUESTER, LEAF), Optional.empty(), LEAF);

        assertThatThrownBy(() -> signer.sign(
                        admitted,
                        stored.publicKey(),
                        (mu, deterministic, beforeRelease) -> {
                            beforeRelease.run();
                            return mu;
                        },
                        Instant.EPOCH))
                .hasMessageContaining("the request expired");
    }

    @Test
    void aNodeLogsWhoAskedBeforeItReleasesItsPart() {
        byte[] message = Bytes.random(8).toArray();
        Bytes group = lab.openGroup(key("raw"), THREE, Lab.Fault.NONE);
        List<Boolean> logged = new CopyOnWriteArrayList<>();

        lab.ask(
                THREE,
                new CallEnvelope(new Call.Sign(group, request("raw", REQUESTER, message), Optional.empty()), message),
                Reply.Result.class,
                (from, index, sent) -> {
                    if (sent.topic() == Opening.RESPONSE) {
                        logged.add(new String(
                                        ((Reply.Result) lab.call(from, new Call.ReadLog(0)))
                                                .bytes()
                                                .toArray(),
                                        UTF_8)
                                .contains(Bytes.digestOf(message) + "\",\"requester\":\"requester\""));
                    }
                    return List.of(sent);
                });

        assertThat(logged).isNotEmpty().containsOnly(true);
    }

    @Test
    void aRawKeyTakesNoApprovalAndDoesNotServeTheService() {
        assertThat(refusal("raw", REQUESTER, LEAF, Optional.of(Lab.CLUSTER.approve("raw", 1, new Act.Refresh()))))
                .contains("takes no approval");
        assertThat(refusal("raw", Lab.CLUSTER.service(), LEAF, Optional.empty()))
                .contains("cannot use a key of purpose raw");
    }

    @Test
    void aRequestCoversItsKeyItsMessageAndItsTime() {
        Function<Instant, Signed> expiring = end -> REQUESTER.sign(
                new Statement.SignRequest(ROSTER.cluster(), "raw", Bytes.digestOf(LEAF), SignOptions.USUAL, end));
        Map.of(
                        request("ca", REQUESTER, LEAF), "another key",
                        request("raw", REQUESTER, SUBORDINATE), "another message",
                        expiring.apply(Instant.now().minusSeconds(1)), "expired",
                        expiring.apply(Instant.now().plus(Duration.ofHours(1))), "too far ahead",
                        REQUESTER.sign(Statement.SignRequest.of(
                                        ROSTER.cluster(),
                                        "raw",
                                        LEAF,
                                        new SignOptions(Bytes.EMPTY, true, false),
                                        Instant.now())),
                                "strict mode")
                .forEach((request, why) -> assertThat(refusal("raw", request, LEAF, Optional.empty()))
                        .contains(why));
    }

    @Test
    void aGroupHasExactlyASigningSetOfTheKeysNodesInTheirEpoch() {
        Bytes epoch = key("raw").epoch().transcript();
        Map.of(
                        new Call.OpenGroup(Bytes.random(16), "raw", epoch, List.of(1, 2, 3, 4)), "exactly 3",
                        new Call.OpenGroup(Bytes.random(16), "raw", epoch, List.of(1, 2, 2)), "exactly 3",
                        new Call.OpenGroup(Bytes.random(16), "raw", epoch, List.of(1, 2, 5)), "exactly 3",
                        new Call.OpenGroup(Bytes.random(16), "raw", epoch, List.of(2, 3, 4)), "no part in the run",
                        new Call.OpenGroup(Bytes.random(17), "raw", epoch, THREE), "id is malformed",
                        new Call.OpenGroup(Bytes.random(16), "raw", Bytes.EMPTY, THREE), "no share of this epoch")
                .forEach((call, why) -> lab.assertRefuses(1, call, why));
    }

    @Test
    void aGroupBelongsToItsServiceAndTheLeastRecentlyUsedMakesRoom() {
        Bytes first = lab.openGroup(key("raw"), THREE, Lab.Fault.NONE);
        CallEnvelope call =
                new CallEnvelope(new Call.Sign(first, request("raw", REQUESTER, LEAF), Optional.empty()), LEAF);
        assertThatThrownBy(() -> lab.dispatcherOf(1).answer(() -> true, call)).hasMessage("the group has ended");

        List<Bytes> later = Stream.generate(() -> lab.openGroup(key("raw"), THREE, Lab.Fault.NONE))
                .limit(24)
                .toList();

        Map<Bytes, SigningGroups.Live> live = Internals.read(lab.dispatcherOf(1).groups(), "live");
        assertThat(live).containsOnlyKeys(later);
        assertThatThrownBy(() -> lab.call(1, call)).hasMessage("the group has ended");
        later.forEach(group -> THREE.forEach(id -> lab.call(id, new Call.CloseGroup(group))));
    }

    @Test
    void aCertificateIsLoggedWithItsSubjectAndAgainOnceItIsSigned() {
        Path log = lab.folderOf(2).audit().resolve("audit.log");
        int before = DurableFiles.readBytes(log, 1 << 20).length;

        assertThat(refusal("ca", ADMINISTRATOR, LEAF, Optional.empty())).isEmpty();

        assertThat(new String(DurableFiles.readBytes(log, 1 << 20), UTF_8).substring(before))
                .containsSubsequence(
                        "Releasing",
                        Names.format(TBSCertificate.getInstance(LEAF).getSubject()),
                        "Completed");
    }

    @Test
    void aFloodOfRefusalsIsNotAllLogged(@TempDir Path folder) {
        RequestSigner signer = signerOfItsOwn(folder);
        ShareStore.Stored stored = lab.storeOf(1).requireCommitted("ca");
        List<Signed> requests = Stream.generate(
                        () -> request("ca", ADMINISTRATOR, Bytes.random(8).toArray()))
                .limit(200)
                .toList();

        assertThat(requests)
                .allSatisfy(request -> assertThatThrownBy(
                                () -> signer.admit(stored, new NodeSet(THREE), request, Optional.empty(), LEAF))
                        .hasMessageContaining("another message"));

        assertThat(new String(DurableFiles.readBytes(folder.resolve("audit.log"), 1 << 20), UTF_8)
                        .lines()
                        .count())
                .isBetween(60L, 199L);
    }

    private static void setPolicyAgain() {
        Signed approval = Lab.CLUSTER.approve("ca", 1, new Act.SetPolicy(FOR_SERVICE));
        THREE.forEach(id -> lab.call(id, new Call.Administer(approval)));
    }

    private static KeyRecord key(String name) {
        return Lab.recordOf(lab.held(1, name).orElseThrow().key());
    }

    private static Signed request(String key, Identity from, byte[] message) {
        return from.sign(Statement.SignRequest.of(ROSTER.cluster(), key, message, SignOptions.USUAL, Instant.now()));
    }

    private static String refusal(String key, Identity from, byte[] message, Optional<Signed> approval) {
        return refusal(key, request(key, from, message), message, approval);
    }

    /** Empty if the nodes signed. */
    private static String refusal(String key, Signed request, byte[] message, Optional<Signed> approval) {
        Bytes group = lab.openGroup(key(key), THREE, Lab.Fault.NONE);
        Map<Integer, Reply.Result> results = lab.ask(
                THREE,
                new CallEnvelope(new Call.Sign(group, request, approval), message),
                Reply.Result.class,
                Lab.Fault.NONE);
        THREE.forEach(id -> lab.call(id, new Call.CloseGroup(group)));
        return results.isEmpty() ? lab.failureOf(1).getMessage() : "";
    }

    /** With node 1's policies, and its own rates, record and log. */
    private static RequestSigner signerOfItsOwn(Path folder) {
        return new RequestSigner(
                ROSTER,
                new PolicyStore(lab.folderOf(1).policies(), ROSTER, Clock.systemUTC()),
                new RecordDatabase(new NodeFolder(folder)),
                new AuditLog(folder, Lab.CLUSTER.localIdentity(1), Clock.systemUTC()),
                Clock.systemUTC());
    }
}
