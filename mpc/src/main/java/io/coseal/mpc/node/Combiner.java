package io.coseal.mpc.node;

import io.coseal.mpc.combiner.Summons;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.net.Connection;
import io.coseal.mpc.net.Frame;
import io.coseal.mpc.net.Switchboard;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.Membership;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running combiner. It stores nothing but its identity and roster, and joins the runs to which nodes summon it. */
public final class Combiner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Combiner.class);

    /** Shorter than a node's, so that a ruling on a silent signer reaches the others while they still wait. */
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private static final int MOST_RUNS_OF_A_NODE = 16;
    private static final int LARGEST_SUMMONS = 64 << 10;

    private final Switchboard switchboard = new Switchboard(Roster.NodeEntry.COMBINER, PATIENCE);
    private final Map<Integer, Semaphore> places = new ConcurrentHashMap<>();
    private final ExecutorService workers = Executors.newCachedThreadPool(new DefaultThreadFactory("combining", true));
    private final Outpost outpost;

    public Combiner(NodeFolder folder, Seat seat) {
        outpost = new Outpost(folder, seat, Membership::combiner, new Nodes());
    }

    @Override
    public void close() {
        outpost.close();
        workers.shutdown();
    }

    private void serve(int summoner, Connection connection, Frame frame) {
        try {
            Summons summons = Json.read(frame.body(), Summons.class);
            if (summons.nodes().indexOf(summoner) != 0) {
                throw Problem.INVALID.because("the run is not this node's to start");
            }
            try (Run run = switchboard.join(frame.id(), summons.nodes())) {
                summons.serve(run.lane(Run.SIGNING));
            }
        } catch (PeerLostException e) {
            LOG.info("A run has ended: {}", e.getMessage());
        } catch (AbortException | CosealException | IllegalArgumentException e) {
            LOG.warn("Ended a run that node {} started: {}", summoner, e.getMessage());
        } finally {
            leave(connection, frame);
        }
    }

    private static void leave(Connection connection, Frame summons) {
        connection.send(Frame.of(Frame.Kind.LEAVE, summons.id(), new byte[0]));
    }

    private final class Nodes implements Outpost.Visitors {
        @Override
        public void opened(int node, Connection connection) {
            switchboard.connected(node, connection);
        }

        @Override
        public void received(int node, Connection connection, Frame frame) {
            if (frame.kind() != Frame.Kind.MESSAGE || frame.topic() != Step.SUMMONS.code()) {
                switchboard.received(node, frame);
                return;
            }
            Semaphore own = places.computeIfAbsent(node, any -> new Semaphore(MOST_RUNS_OF_A_NODE));
            if (frame.body().length > LARGEST_SUMMONS || !own.tryAcquire()) {
                leave(connection, frame);
                return;
            }
            workers.execute(() -> {
                try {
                    serve(node, connection, frame);
                } finally {
                    own.release();
                }
            });
        }

        @Override
        public void closed(int node, Connection connection) {
            switchboard.disconnected(node, connection);
        }
    }
}
