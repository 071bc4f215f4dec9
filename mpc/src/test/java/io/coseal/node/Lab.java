package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.link.Message;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.ServiceLink;
import io.coseal.node.store.NodeFolder;
import io.coseal.node.store.ShareStore;
import io.coseal.node.store.StorageCheck;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real nodes with real folders, on links in memory that a test can spoil. The test plays the service. */
public final class Lab implements AutoCloseable {
    public static final Founding CLUSTER = Founding.of(6);
    public static final KeySpec SPEC =
            new KeySpec(Algorithm.ML_DSA_44, KeySpec.SigningMode.FAST, KeySpec.Purpose.RAW, TrustModel.MAJORITY, 1);

    /** Decides what becomes of a node's message: nothing, itself, or several. Throwing is a crash. */
    public interface Fault {
        Fault NONE = (from, index, message) -> List.of(message);

        /** @param index how many messages the node has sent before in this run */
        List<Message> apply(int from, int index, Message message);
    }

    private static final ServiceLink SERVICE = () -> true;

    private final Path folder;
    private final Map<Integer, RuntimeException> failures = new ConcurrentHashMap<>();
    private final Map<Integer, CallDispatcher> dispatchers = new ConcurrentHashMap<>();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final LabNetwork network = new LabNetwork(threads);

    public Lab(Path folder) {
        this.folder = folder;
        for (int id : CLUSTER.roster().nodeIds()) {
            DurableFiles.write(folderOf(id).settingsFile(), new NodeFolder.Settings(id, "localhost", Optional.empty()));
            DurableFiles.write(folderOf(id).rosterFile(), CLUSTER.history());
            restart(id);
        }
    }

    public NodeFolder folderOf(int id) {
        return new NodeFolder(folder.resolve("node-" + id));
    }

    /** All that was in memory is lost. */
    public void restart(int id) {
        Optional.ofNullable(dispatchers.get(id)).ifPresent(CallDispatcher::close);
        LocalIdentity local =
                new LocalIdentity(folderOf(id).roster(), () -> CLUSTER.nodes().get(id - 1));
        dispatchers.put(
                id,
                new CallDispatcher(
                        folderOf(id),
                        local,
                        network.of(id),
                        new StorageCheck(folderOf(id).path()),
                        () -> {},
                        Clock.systemUTC()));
    }

    /** The same, long enough later that no set is quarantined or slowed down. */
    void restartLater(int id) {
        dispatchers.get(id).close();
        folderOf(id).quarantine().toFile().delete();
        folderOf(id).earlyEnds().toFile().delete();
        restart(id);
    }

    LabNetwork network() {
        return network;
    }

    /** Why a node failed in the last call that went through {@link #ask}. */
    RuntimeException failureOf(int id) {
        return failures.get(id);
    }

    /** All that a node has on disk. */
    public String contentsOf(int id) {
        try (Stream<Path> files = Files.walk(folderOf(id).path())) {
            return files.filter(Files::isRegularFile)
                    .sorted()
                    .map(file -> new String(DurableFiles.readBytes(file, 64 << 20), UTF_8))
                    .collect(Collectors.joining());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the key as its first node holds it. */
    public HeldKey create(String name, KeySpec spec, List<Integer> nodes, Optional<Policy> policy) {
        Signed approval = CLUSTER.approve(name, 0, new Act.CreateKey(spec, nodes, policy));
        commit(
                nodes,
                merge(attest(nodes, new Call.CreateKey(Bytes.random(16), approval, Optional.empty()), Fault.NONE)));
        return held(nodes.get(0), name).orElseThrow();
    }

    public static KeySpec spec(KeySpec.Purpose purpose, TrustModel trust, int tolerance) {
        return new KeySpec(SPEC.algorithm(), SPEC.mode(), purpose, trust, tolerance);
    }

    CallDispatcher dispatcherOf(int id) {
        return dispatchers.get(id);
    }

    /** For a call that the node must refuse before it waits for any other. */
    void assertRefuses(int id, Call call, String why) {
        assertThat(threads.submit(() -> call(id, call)))
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .havingCause()
                .isInstanceOf(CosealException.class)
                .withMessageContaining(why);
    }

    ShareStore storeOf(int id) {
        return new ShareStore(folderOf(id).shares(), CLUSTER.nodes().get(id - 1).sealingKey(), id, CLUSTER.roster());
    }

    KeyShare shareOf(int id, String key) {
        ShareStore store = storeOf(id);
        return store.open(store.requireCommitted(key));
    }

    /** Gives the group's id. */
    Bytes openGroup(KeyRecord key, List<Integer> signers, Fault during) {
        Bytes run = Bytes.random(16);
        ask(
                signers,
                CallEnvelope.of(new Call.OpenGroup(run, key.name(), key.epoch().transcript(), signers)),
                Reply.Done.class,
                during);
        return run;
    }

    public Reply call(int id, CallEnvelope call) {
        return dispatchers.get(id).answer(SERVICE, call);
    }

    /** Gives the replies of those that did not fail. */
    <T extends Reply> Map<Integer, T> ask(List<Integer> nodes, CallEnvelope call, Class<T> kind, Fault during) {
        network.setFault(during);
        failures.clear();
        Map<Integer, Future<Reply>> calls = new TreeMap<>();
        nodes.forEach(id -> calls.put(id, threads.submit(() -> answerOrDisturb(id, call))));

        Map<Integer, T> replies = new TreeMap<>();
        calls.forEach((id, reply) -> outcome(id, reply).map(kind::cast).ifPresent(answer -> replies.put(id, answer)));
        network.setFault(Fault.NONE);
        return replies;
    }

    Map<Integer, Signed> attest(List<Integer> nodes, Call call, Fault during) {
        return ask(nodes, CallEnvelope.of(call), Reply.Attestation.class, during).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, reply -> reply.getValue().signed()));
    }

    Set<Integer> commit(List<Integer> nodes, Signed record) {
        return commit(nodes, record, Optional.empty());
    }

    Set<Integer> commit(List<Integer> nodes, Signed record, Optional<Signed> charter) {
        return ask(nodes, CallEnvelope.of(new Call.CommitKey(record, charter)), Reply.Done.class, Fault.NONE)
                .keySet();
    }

    static Call creation(String name, List<Integer> nodes) {
        return new Call.CreateKey(
                Bytes.random(16),
                CLUSTER.approve(name, 0, new Act.CreateKey(SPEC, nodes, Optional.empty())),
                Optional.empty());
    }

    static Call reshare(HeldKey base, Act act, List<Integer> dealers, long epoch) {
        KeyRecord key = recordOf(base.key());
        return new Call.Reshare(
                Bytes.random(16),
                base,
                CLUSTER.approve(key.name(), key.epoch().number(), act),
                dealers,
                epoch,
                Instant.now());
    }

    public static KeyRecord recordOf(Signed record) {
        return record.unverified(KeyRecord.class);
    }

    static Signed merge(Map<Integer, Signed> acknowledgements) {
        return acknowledgements.values().stream().reduce(Signed::merge).orElseThrow();
    }

    /** For a call that needs no other node. */
    public Reply call(int id, Call call) {
        return dispatchers.get(id).answer(SERVICE, CallEnvelope.of(call));
    }

    Reply.Keys list(int id) {
        return (Reply.Keys) dispatchers.get(id).answer(SERVICE, CallEnvelope.of(new Call.ListKeys()));
    }

    Optional<HeldKey> held(int id, String name) {
        return list(id).keys().stream()
                .filter(key -> recordOf(key.key()).name().equals(name))
                .findFirst();
    }

    public Reply.Health health(int id) {
        return (Reply.Health) call(id, new Call.Status());
    }

    public static void await(BooleanSupplier condition) {
        for (int polls = 0; !condition.getAsBoolean(); polls++) {
            assertThat(polls).isLessThan(12_000);
            Pause.of(Duration.ofMillis(5));
        }
    }

    public boolean signs(KeyRecord key, List<Integer> signers) {
        return signs(key, signers, Fault.NONE);
    }

    /** @param lasting also reaches the preprocessing that goes on between calls */
    public boolean signs(KeyRecord key, List<Integer> signers, Fault lasting) {
        network.setBackground(lasting);
        Bytes run = openGroup(key, signers, Fault.NONE);
        byte[] message = run.toArray();
        Signed request = CLUSTER.administrator()
                .sign(Statement.SignRequest.of(
                        CLUSTER.roster().cluster(), key.name(), message, SignOptions.USUAL, Instant.now()));
        Map<Integer, Reply.Result> results = ask(
                signers,
                new CallEnvelope(new Call.Sign(run, request, Optional.empty()), message),
                Reply.Result.class,
                Fault.NONE);
        ask(signers, CallEnvelope.of(new Call.CloseGroup(run)), Reply.Done.class, Fault.NONE);
        network.setBackground(Fault.NONE);
        return results.size() == signers.size()
                && results.values().stream()
                        .allMatch(result -> SPEC.algorithm().verifies(key.publicKey(), message, result.bytes()));
    }

    @Override
    public void close() {
        dispatchers.values().forEach(CallDispatcher::close);
        network.endRuns();
        await(network::hasEveryRunBeenLeft);
        threads.shutdown();
    }

    private Reply answerOrDisturb(int id, CallEnvelope call) {
        boolean answered = false;
        try {
            Reply reply = call(id, call);
            answered = true;
            return reply;
        } finally {
            if (!answered) {
                network.noteDisturbance();
            }
        }
    }

    private Optional<Reply> outcome(int id, Future<Reply> reply) {
        while (true) {
            try {
                return Optional.of(reply.get(20, TimeUnit.MILLISECONDS));
            } catch (ExecutionException e) {
                if (e.getCause() instanceof RuntimeException failure) {
                    failures.put(id, failure);
                }
                return Optional.empty();
            } catch (TimeoutException e) {
                network.endRunsIfStalled();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
