package io.coseal.node;

import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.node.net.Network;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Helper;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** The links between a {@link Lab}'s nodes, with the provider and the combiner, and the faults of each. */
final class LabNetwork {
    private static final Duration STALL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** A thread that has been woken still looks asleep until it gets a core, so one look proves nothing. */
    private static final int IDLE_POLLS = 3;

    private final ExecutorService threads;
    private final ProviderDealer dealer = new ProviderDealer();
    private final Map<UUID, List<InMemoryRun>> runs = new ConcurrentHashMap<>();
    private final Set<InMemoryRun> joined = ConcurrentHashMap.newKeySet();
    private volatile Lab.Fault fault = Lab.Fault.NONE;
    private volatile Lab.Fault background = Lab.Fault.NONE;
    private volatile Wiretap.Tamper combinerFault = Wiretap.Tamper.NONE;
    private volatile UnaryOperator<byte[]> providerFault = UnaryOperator.identity();
    private volatile long lastSend;
    private volatile boolean disturbed;
    private int idlePolls;

    LabNetwork(ExecutorService threads) {
        this.threads = threads;
    }

    Network of(int node) {
        return new Wires(node);
    }

    void setFault(Lab.Fault during) {
        fault = during;
        disturbed = false;
        lastSend = System.nanoTime();
    }

    /** For messages that are sent outside {@link Lab#ask}, or with no fault of its own. */
    void setBackground(Lab.Fault lasting) {
        background = lasting;
    }

    void spoilCombiner(Wiretap.Tamper tamper) {
        combinerFault = tamper;
    }

    void spoilProvider(UnaryOperator<byte[]> change) {
        providerFault = change;
    }

    void endRuns() {
        runs.values().forEach(run -> run.forEach(Run::close));
    }

    /** A node writes a run's end to disk before it leaves the run, and may do so on a thread of its own. */
    boolean hasEveryRunBeenLeft() {
        return joined.isEmpty();
    }

    /**
     * When nothing moves, the nodes' timeouts would end the run. This does so sooner once a fault has changed a
     * message or a node has failed. A fault that only watches must not end a run that is merely slow.
     */
    void endRunsIfStalled() {
        Duration patience = fault != Lab.Fault.NONE && disturbed ? STALL : PATIENCE;
        idlePolls = System.nanoTime() - lastSend > patience.toNanos() && isIdle() ? idlePolls + 1 : 0;
        if (idlePolls >= IDLE_POLLS) {
            endRuns();
        }
    }

    void noteDisturbance() {
        disturbed = true;
    }

    private List<InMemoryRun> connect(NodeSet members) {
        List<InMemoryRun> all = InMemoryRun.connect(
                members, (member, request) -> dealer.serve(member, request).thenApply(providerFault), Duration.ZERO);
        if (members.contains(Helper.COMBINER.id())) {
            threads.submit(() -> {
                try (Run run = all.get(all.size() - 1)) {
                    Links links = new Wiretap(run.lane(Run.SIGNING), combinerFault);
                    Json.read(links.receive(members.get(0)).body(), CombinerTask.class)
                            .serve(links);
                }
            });
        }
        return all;
    }

    private static boolean isIdle() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("pool-.*|preprocessing"))
                .map(Thread::getState)
                .noneMatch(state -> state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED);
    }

    private final class Wires implements Network {
        private final int self;

        Wires(int self) {
            this.self = self;
        }

        @Override
        public Run join(UUID id, NodeSet members) {
            InMemoryRun run = runs.computeIfAbsent(id, any -> connect(members)).get(members.indexOf(self));
            joined.add(run);
            AtomicInteger sent = new AtomicInteger();
            return new Run() {
                @Override
                public Links lane(int number) {
                    return spoiled(run.lane(number), sent);
                }

                @Override
                public void close() {
                    run.close();
                    joined.remove(run);
                }
            };
        }

        @Override
        public NodeSet connectedPeers() {
            return NodeSet.of();
        }

        @Override
        public boolean reachesProvider() {
            return false;
        }

        @Override
        public Duration slowestRoundTrip(NodeSet members) {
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
                    List<Message> delivered =
                            (fault == Lab.Fault.NONE ? background : fault).apply(self, sent.getAndIncrement(), message);
                    if (delivered.size() != 1 || delivered.get(0) != message) {
                        noteDisturbance();
                    }
                    delivered.forEach(each -> links.send(to, each));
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
