package io.coseal.mpc.node;

import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Envelope;
import io.coseal.mpc.call.Reply;
import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.net.Caller;
import io.coseal.mpc.net.Network;
import io.coseal.mpc.testing.Founding;
import io.coseal.mpc.threshold.Dealer;
import io.coseal.wire.Act;
import io.coseal.wire.Algorithm;
import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.SignOptions;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Real nodes with real folders, on links in memory that a test can spoil. The test plays the service. */
final class Lab implements AutoCloseable {
    static final Founding CLUSTER = Founding.of(6);
    static final KeySpec SPEC =
            new KeySpec(Algorithm.ML_DSA_44, KeySpec.SigningMode.FAST, KeySpec.Purpose.RAW, KeySpec.Trust.MAJORITY, 1);

    /** Decides what becomes of a node's message: nothing, itself, or several. Throwing is a crash. */
    interface Fault {
        Fault NONE = (from, index, message) -> List.of(message);

        /** @param index how many messages the node has sent before in this run */
        List<Message> apply(int from, int index, Message message);
    }

    private static final Caller SERVICE = () -> true;
    private static final Duration STALL = Duration.ofMillis(100);

    private final Path folder;
    private final Dealer provider = new Dealer();
    private final Map<Integer, Desk> desks = new ConcurrentHashMap<>();
    private final Map<UUID, List<InMemoryRun>> runs = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Fault fault = Fault.NONE;
    private volatile long lastSend;

    Lab(Path folder) {
        this.folder = folder;
        for (int id : CLUSTER.roster().nodeIds()) {
            Documents.write(folderOf(id).settingsFile(), new NodeFolder.Settings(1, id, "localhost", Optional.empty()));
            Documents.write(folderOf(id).rosterFile(), CLUSTER.history());
            restart(id);
        }
    }

    NodeFolder folderOf(int id) {
        return new NodeFolder(folder.resolve("node-" + id));
    }

    /** All that was in memory is lost. The administrators have cleared any quarantine. */
    void restart(int id) {
        Optional.ofNullable(desks.get(id)).ifPresent(desk -> desk.groups().closeAll(group -> true));
        folderOf(id).quarantine().toFile().delete();
        desks.put(id, new Desk(folderOf(id), CLUSTER.seat(id), new Wires(id), () -> {}));
    }

    /** Gives the replies of those that did not fail. */
    <T extends Reply> Map<Integer, T> ask(List<Integer> nodes, Envelope call, Class<T> kind, Fault during) {
        fault = during;
        Map<Integer, Future<Reply>> calls = new TreeMap<>();
        nodes.forEach(id -> calls.put(id, threads.submit(() -> desks.get(id).answer(SERVICE, call))));
        lastSend = System.nanoTime();
        Map<Integer, T> replies = new TreeMap<>();
        calls.forEach((id, reply) ->
                outcome(reply, during != Fault.NONE).map(kind::cast).ifPresent(answer -> replies.put(id, answer)));
        fault = Fault.NONE;
        return replies;
    }

    Map<Integer, Signed> attest(List<Integer> nodes, Call call, Fault during) {
        return ask(nodes, Envelope.of(call), Reply.Attestation.class, during).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, reply -> reply.getValue().signed()));
    }

    Set<Integer> commit(List<Integer> nodes, Signed record) {
        return ask(nodes, Envelope.of(new Call.CommitKey(record)), Reply.Done.class, Fault.NONE)
                .keySet();
    }

    static Call creation(String name, List<Integer> nodes) {
        return new Call.CreateKey(
                Bytes.random(16),
                CLUSTER.approve(name, 0, new Act.CreateKey(SPEC, nodes, Optional.empty())),
                Optional.empty());
    }

    static Call reshare(Reply.HeldKey base, Act act, List<Integer> dealers, long epoch) {
        KeyRecord key = recordOf(base.key());
        return new Call.Reshare(
                Bytes.random(16),
                base,
                CLUSTER.approve(key.name(), key.epoch().number(), act),
                dealers,
                epoch,
                Instant.now());
    }

    static KeyRecord recordOf(Signed record) {
        return record.unverified(KeyRecord.class);
    }

    static Signed merge(Map<Integer, Signed> acknowledgements) {
        return acknowledgements.values().stream().reduce(Signed::merge).orElseThrow();
    }

    /** For a call that needs no other node. */
    Reply call(int id, Call call) {
        return desks.get(id).answer(SERVICE, Envelope.of(call));
    }

    Reply.Keys list(int id) {
        return (Reply.Keys) desks.get(id).answer(SERVICE, Envelope.of(new Call.ListKeys()));
    }

    Optional<Reply.HeldKey> held(int id, String name) {
        return list(id).keys().stream()
                .filter(key -> recordOf(key.key()).name().equals(name))
                .findFirst();
    }

    boolean signs(KeyRecord key, List<Integer> signers) {
        Bytes run = Bytes.random(16);
        byte[] message = run.toArray();
        ask(
                signers,
                Envelope.of(new Call.OpenGroup(run, key.name(), key.epoch().transcript(), signers)),
                Reply.Done.class,
                Fault.NONE);
        Signed request = CLUSTER.administrator()
                .sign(Statement.SignRequest.of(CLUSTER.roster(), key.name(), message, SignOptions.USUAL));
        Map<Integer, Reply.Result> results = ask(
                signers,
                new Envelope(new Call.Sign(run, request, Optional.empty()), message),
                Reply.Result.class,
                Fault.NONE);
        ask(signers, Envelope.of(new Call.CloseGroup(run)), Reply.Done.class, Fault.NONE);
        return results.size() == signers.size()
                && results.values().stream()
                        .allMatch(result -> SPEC.algorithm().verifies(key.publicKey(), message, result.bytes()));
    }

    @Override
    public void close() {
        desks.values().forEach(desk -> desk.groups().closeAll(group -> true));
        threads.shutdown();
    }

    /** When nothing moves, the nodes' timeouts would end the run. This does so sooner. */
    private Optional<Reply> outcome(Future<Reply> reply, boolean mayStall) {
        while (true) {
            try {
                return Optional.of(reply.get(20, TimeUnit.MILLISECONDS));
            } catch (ExecutionException e) {
                return Optional.empty();
            } catch (TimeoutException e) {
                if (mayStall && System.nanoTime() - lastSend > STALL.toNanos() && isIdle()) {
                    runs.values().forEach(run -> run.forEach(Run::close));
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static boolean isIdle() {
        return Thread.getAllStackTraces().entrySet().stream()
                .noneMatch(thread -> thread.getKey().getName().startsWith("pool-")
                        && thread.getKey().getState() == Thread.State.RUNNABLE);
    }

    private final class Wires implements Network {
        private final int self;

        Wires(int self) {
            this.self = self;
        }

        @Override
        public Run join(UUID id, Members members) {
            InMemoryRun run = runs.computeIfAbsent(
                            id, any -> InMemoryRun.connect(members, provider::serve, Duration.ZERO))
                    .get(members.indexOf(self));
            AtomicInteger sent = new AtomicInteger();
            return new Run() {
                @Override
                public Links lane(int number) {
                    return spoiled(run.lane(number), sent);
                }

                @Override
                public void close() {
                    run.close();
                }
            };
        }

        @Override
        public Members connectedPeers() {
            return Members.of();
        }

        @Override
        public boolean reachesProvider() {
            return false;
        }

        @Override
        public Duration slowestRoundTrip(Members members) {
            return Duration.ZERO;
        }

        private Links spoiled(Links links, AtomicInteger sent) {
            return new Links() {
                @Override
                public int self() {
                    return self;
                }

                @Override
                public void send(int to, Message message) {
                    lastSend = System.nanoTime();
                    fault.apply(self, sent.getAndIncrement(), message).forEach(each -> links.send(to, each));
                }

                @Override
                public CompletableFuture<byte[]> askProvider(byte[] request) {
                    return links.askProvider(request);
                }

                @Override
                public Message receive(int from) {
                    return links.receive(from);
                }
            };
        }
    }
}
