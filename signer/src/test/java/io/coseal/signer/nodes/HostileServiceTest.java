package io.coseal.signer.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.Node;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.EmbeddedDatabase;
import io.coseal.signer.store.KeyRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Invariants "single-use presignatures", "fresh secrets" and "untrusted service", against real nodes. The service is the attacker, and holds a requester's key too. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HostileServiceTest {
    private static final Algorithm ALGORITHM = Algorithm.ML_DSA_44;
    private static final List<Integer> SIGNERS = List.of(1, 2, 3);
    private static final PermittedNames NAMES =
            new PermittedNames(List.of("example.com"), List.of(), List.of(), List.of(), List.of("*"), false);

    private final Map<Integer, Node> nodes = new HashMap<>();
    private HomeFolder home;
    private Roster roster;
    private LocalIdentity local;
    private Identity service;
    private Identity first;
    private Identity second;
    private NodeClient client;
    private Database database;
    private KeyRegistry keys;
    private KeyRecord ca;
    private KeyRecord raw;

    @BeforeAll
    void start(@TempDir Path folder) {
        home = new HomeFolder(folder);
        new LocalSetup(3, 3, 2, Optional.empty(), false, List.of()).create(home);
        roster = home.roster();
        first = home.identity();
        second = home.administrator("admin-2").identity();
        local = LocalIdentity.in(home.service());
        service = local.identity();
        SIGNERS.forEach(id -> nodes.put(id, new Node(home.node(id))));
        client = new NodeClient(local);
        client.dial(() -> {});
        awaitMesh();
        database = EmbeddedDatabase.open(folder);
        keys = new KeyRegistry(client, roster, new KeyRepository(database, home.clock()), home.clock());
        ca = create("ca", KeySpec.Purpose.CA, Optional.of(Policy.standard(Draft.ISSUER, NAMES)));
        raw = create("raw", KeySpec.Purpose.RAW, Optional.empty());
    }

    @AfterAll
    void stop() {
        client.close();
        database.close();
        nodes.values().forEach(Node::close);
    }

    @Test
    void itGetsWhatPolicyAllows() {
        byte[] leaf = new Draft(ALGORITHM).encode();
        assertThat(ALGORITHM.verifies(ca.publicKey(), leaf, sign(ca, service, leaf, Optional.empty())))
                .isTrue();
    }

    @Test
    void itGetsNoNameOutsidePolicy() {
        assertThatThrownBy(() -> sign(
                        ca,
                        first,
                        new Draft(ALGORITHM)
                                .name(GeneralName.dNSName, "bank.org")
                                .encode(),
                        Optional.empty()))
                .hasMessageContainingAll("node 1", "node 3", "permittedNames", "bank.org");
    }

    @Test
    void itGetsNoCaCertificateWithoutAQuorumOnTheseVeryBytes() {
        byte[] wanted = caCertificate();
        Proposal proposal = Proposal.on(ca, new Act.SignForCa(Bytes.of(wanted), Optional.empty()), Instant.now());
        Map<Optional<Signed>, String> tries = Map.of(
                Optional.empty(),
                "needs the administrators' approval",
                Optional.of(first.sign(proposal).merge(service.sign(proposal))),
                "and has 1",
                Optional.of(approve(Proposal.on(
                        ca, new Act.SignForCa(Bytes.of(caCertificate()), Optional.empty()), Instant.now()))),
                "not for these bytes",
                Optional.of(approve(Proposal.on(raw, proposal.act(), Instant.now()))),
                "not for epoch 1 of key ca",
                Optional.of(
                        approve(Proposal.of(roster.cluster(), Optional.of("ca"), 2, proposal.act(), Instant.now()))),
                "not for epoch 1 of key ca");
        tries.forEach((approval, why) ->
                assertThatThrownBy(() -> sign(ca, first, wanted, approval)).hasMessageContaining(why));
        assertThat(ALGORITHM.verifies(
                        ca.publicKey(), wanted, sign(ca, service, wanted, Optional.of(approve(proposal)))))
                .isTrue();
    }

    @Test
    void itGetsNoRawSignature() {
        byte[] bytes = Bytes.random(64).toArray();
        assertThatThrownBy(() -> sign(ca, first, bytes, Optional.empty())).hasMessageContaining("never raw bytes");
        assertThatThrownBy(() -> sign(raw, service, bytes, Optional.empty()))
                .hasMessageContaining("cannot use a key of purpose raw");
        assertThatThrownBy(() -> sign(raw, Identity.generate("admin-1"), bytes, Optional.empty()))
                .hasMessageContaining("not signed by anyone in the roster");
    }

    @Test
    void aCaKeyTakesNoBareMuAndAFastKeyNoDeterministicRequest() {
        byte[] mu = new byte[64];
        BiConsumer<KeyRecord, SignOptions> send = (key, options) -> ask(new SigningJob(
                key,
                first.sign(Statement.SignRequest.of(roster.cluster(), key.name(), mu, options, Instant.now())),
                Optional.empty(),
                mu));
        assertThatThrownBy(() -> send.accept(ca, new SignOptions(Bytes.EMPTY, false, true)))
                .hasMessageContainingAll("node 1", "bare μ");
        assertThatThrownBy(() -> send.accept(raw, new SignOptions(Bytes.EMPTY, true, false)))
                .hasMessageContainingAll("node 1", "strict mode");
    }

    @Test
    void itCannotSwapTheMessageOrTheKeyOrUseAStaleRequest() {
        byte[] asked = {1};
        Signed stale = first.sign(new Statement.SignRequest(
                roster.cluster(),
                "raw",
                Bytes.digestOf(asked),
                SignOptions.USUAL,
                Instant.now().minusSeconds(1)));
        Map.of(
                        request(first, raw, new byte[] {2}),
                        "another message",
                        request(first, ca, asked),
                        "another key",
                        stale,
                        "expired")
                .forEach((request, why) -> assertThatThrownBy(
                                () -> ask(new SigningJob(raw, request, Optional.empty(), asked)))
                        .hasMessageContaining(why));
    }

    @Test
    void itChangesNoPolicyAndCannotBringAnOldOneBack() {
        Proposal loose =
                Proposal.on(ca, new Act.SetPolicy(Policy.standard(Draft.ISSUER, PermittedNames.ANY)), Instant.now());
        assertThat(client.callAll(SIGNERS, new Call.Administer(first.sign(loose).merge(service.sign(loose))))
                        .refusals())
                .hasSize(3);
        Signed strict =
                approve(Proposal.on(ca, new Act.SetPolicy(Policy.standard(Draft.ISSUER, NAMES)), Instant.now()));
        assertThat(client.callAll(SIGNERS, new Call.Administer(strict)).allAre(Reply.Attestation.class))
                .isTrue();
        restart(2);
        assertThat(client.callAll(SIGNERS, new Call.Administer(approve(loose))).failure())
                .hasMessageContainingAll("node 1, node 2, node 3", "overtaken");
        itGetsNoNameOutsidePolicy();
    }

    @Test
    void itCannotReviveAnExpiredPolicyOnOneNodesWord() {
        Signed expired = approve(new Proposal(
                roster.cluster(),
                Optional.of("ca"),
                1,
                Long.MAX_VALUE,
                Instant.EPOCH,
                new Act.SetPolicy(Policy.standard(Draft.ISSUER, PermittedNames.ANY))));
        Signed word = LocalIdentity.in(home.node(1))
                .sign(new Statement.Terms(
                        roster.cluster(), "", "ca", Bytes.EMPTY, expired.digest(), false, Bytes.EMPTY));
        assertThat(client.callAll(SIGNERS, new Call.CatchUpPolicy(expired, word))
                        .refusals())
                .hasSize(3);
    }

    @Test
    void aKeyWhoseCommitItHeldBackIsNotErasedByASecondTry() {
        Supplier<Signed> create = () -> client
                .callAll(
                        SIGNERS,
                        new Call.CreateKey(
                                Bytes.random(16),
                                approve(creation("held", new Act.CreateKey(raw.spec(), SIGNERS, Optional.empty()))),
                                Optional.empty()))
                .of(Reply.Attestation.class)
                .values()
                .stream()
                .map(Reply.Attestation::signed)
                .reduce(Signed::merge)
                .orElseThrow();
        Signed heldBack = create.get();
        Signed later = create.get();
        assertThat(client.callAll(SIGNERS, new Call.CommitKey(heldBack, Optional.empty()))
                        .allAre(Reply.Done.class))
                .isTrue();
        assertThat(client.callAll(SIGNERS, new Call.CommitKey(later, Optional.empty()))
                        .failure())
                .hasMessageContaining("exists");
        keys.catchUp();
        KeyRecord key = roster.acknowledged(heldBack);
        assertThat(ALGORITHM.verifies(key.publicKey(), new byte[1], sign(key, first, new byte[1], Optional.empty())))
                .isTrue();
    }

    @Test
    void itCreatesNoKeyAndReplacesNone() {
        Act act = new Act.CreateKey(raw.spec(), SIGNERS, Optional.empty());
        Call alone = new Call.CreateKey(Bytes.random(16), first.sign(creation("new", act)), Optional.empty());
        assertThat(client.callAll(SIGNERS, alone).failure()).hasMessageContaining("and has 1");
        Call again = new Call.CreateKey(Bytes.random(16), approve(creation("CA", act)), Optional.empty());
        assertThat(client.callAll(SIGNERS, again).failure()).hasMessageContaining("exists");
    }

    @Test
    void nodesShownDifferentMessagesSignNeitherAndEndTheGroup() {
        Bytes run = open(raw);
        Map<Integer, CompletableFuture<Reply>> calls = new TreeMap<>();
        for (int node : SIGNERS) {
            calls.putAll(client.ask(List.of(node), signCall(run, new byte[] {(byte) (node / 3)})));
        }
        NodeReplies answers = NodeReplies.all(calls, NodeClient.CALL_TIME);
        assertThat(answers.allAre(Reply.Failure.class)).isTrue();
        assertThat(answers.failure()).hasMessageContaining("disagree on the message");
        assertThat(NodeReplies.all(client.ask(SIGNERS, signCall(run, new byte[1])), NodeClient.CALL_TIME)
                        .failure())
                .hasMessageContaining("has ended");
        assertThat(client.status().nodes())
                .allMatch(node -> node.quarantinedSets().isEmpty());
    }

    @Test
    void aReplayOfEveryCallEvenToRestartedNodesNeverRepeatsANonce() {
        Bytes run = open(raw);
        CallEnvelope call = signCall(run, new byte[1]);
        Supplier<Bytes> commitment = () -> Bytes.of(Arrays.copyOf(
                NodeReplies.all(client.ask(SIGNERS, call), NodeClient.CALL_TIME)
                        .of(Reply.Result.class)
                        .get(1)
                        .bytes()
                        .toArray(),
                32));
        Set<Bytes> seen = new HashSet<>(List.of(commitment.get(), commitment.get()));
        assertThat(client.callAll(
                                SIGNERS,
                                new Call.OpenGroup(run, "raw", raw.epoch().transcript(), SIGNERS))
                        .failure())
                .hasMessageContaining("used before");
        SIGNERS.forEach(this::restart);
        assertThat(client.callAll(
                                SIGNERS,
                                new Call.OpenGroup(run, "raw", raw.epoch().transcript(), SIGNERS))
                        .allAre(Reply.Done.class))
                .isTrue();
        seen.add(commitment.get());
        assertThat(seen).hasSize(3);
    }

    @Test
    void aSigningSetOfAnotherSizeIsRefused() {
        assertThat(client.callAll(
                                List.of(1, 2),
                                new Call.OpenGroup(
                                        Bytes.random(16), "raw", raw.epoch().transcript(), List.of(1, 2)))
                        .failure())
                .hasMessageContaining("exactly 3");
    }

    @Test
    void aShareIsSealedAndBoundToItsNode() throws IOException {
        nodes.get(1).close();
        Path own = home.node(1).path().resolve("shares/raw.json");
        byte[] intact = Files.readAllBytes(own);
        Files.copy(home.node(2).path().resolve("shares/raw.json"), own, StandardCopyOption.REPLACE_EXISTING);
        assertThatThrownBy(() -> new Node(home.node(1))).hasMessageContainingAll("raw.json", "damaged");
        Files.write(own, intact);
        restart(1);
    }

    private KeyRecord create(String name, KeySpec.Purpose purpose, Optional<Policy> policy) {
        Act.CreateKey order = new Act.CreateKey(
                new KeySpec(ALGORITHM, KeySpec.SigningMode.FAST, purpose, TrustModel.MAJORITY, 1), SIGNERS, policy);
        return roster.acknowledged(keys.create(approve(creation(name, order)), Optional.empty()));
    }

    private Bytes sign(KeyRecord key, Identity requester, byte[] message, Optional<Signed> approval) {
        return ask(new SigningJob(key, request(requester, key, message), approval, message));
    }

    private Bytes ask(SigningJob order) {
        return new SigningCoordinator(client, keys, new SimpleMeterRegistry()).sign(order, () -> {});
    }

    private Bytes open(KeyRecord key) {
        Bytes run = Bytes.random(Call.RUN_ID_BYTES);
        assertThat(client.callAll(
                                SIGNERS,
                                new Call.OpenGroup(run, key.name(), key.epoch().transcript(), SIGNERS))
                        .allAre(Reply.Done.class))
                .isTrue();
        return run;
    }

    private CallEnvelope signCall(Bytes run, byte[] message) {
        return new CallEnvelope(new Call.Sign(run, request(first, raw, message), Optional.empty()), message);
    }

    private Signed request(Identity requester, KeyRecord key, byte[] message) {
        return requester.sign(
                Statement.SignRequest.of(roster.cluster(), key.name(), message, SignOptions.USUAL, Instant.now()));
    }

    private Proposal creation(String name, Act act) {
        return Proposal.of(roster.cluster(), Optional.of(name), 0, act, Instant.now());
    }

    private Signed approve(Proposal proposal) {
        return first.sign(proposal).merge(second.sign(proposal));
    }

    private static byte[] caCertificate() {
        return new Draft(ALGORITHM)
                .with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
    }

    private void restart(int id) {
        nodes.get(id).close();
        nodes.put(id, new Node(home.node(id)));
        awaitMesh();
    }

    private void awaitMesh() {
        for (int tries = 0;
                !client.status().nodes().stream()
                        .allMatch(node -> node.connectedPeers().size() == 2);
                tries++) {
            assertThat(tries).as("polls for the nodes to connect").isLessThan(600);
            Pause.of(Duration.ofMillis(100));
        }
    }
}
