package io.coseal.node;

import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Frame;
import io.coseal.node.net.RunMultiplexer;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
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
public final class CombinerServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CombinerServer.class);

    /** Shorter than a node's, so that a ruling on a silent signer reaches the others while they still wait. */
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private static final int MOST_RUNS_OF_A_NODE = 16;
    private static final int LARGEST_SUMMONS = 64 << 10;

    private final RunMultiplexer multiplexer = new RunMultiplexer(Helper.COMBINER.id(), PATIENCE);
    private final Map<Integer, Semaphore> places = new ConcurrentHashMap<>();
    private final ExecutorService workers = Executors.newCachedThreadPool(new DefaultThreadFactory("combining", true));
    private final HelperEndpoint endpoint;

    public CombinerServer(NodeFolder folder, LocalIdentity local) {
        endpoint = new HelperEndpoint(folder, local, Helper.COMBINER, new Nodes());
    }

    @Override
    public void close() {
        endpoint.close();
        workers.shutdown();
    }

    private void serve(int summoner, Connection connection, Frame frame) {
        try {
            CombinerTask task = Json.read(frame.body(), CombinerTask.class);
            if (task.nodes().indexOf(summoner) != 0) {
                throw Problem.INVALID.because("the run is not this node's to start");
            }
            try (Run run = multiplexer.join(frame.id(), task.nodes())) {
                task.serve(run.lane(Run.SIGNING));
            }
        } catch (PeerLostException e) {
            LOG.info("A run has ended: {}", e.getMessage());
        } catch (AbortException | CosealException | IllegalArgumentException e) {
            LOG.warn("Ended a run that node {} started: {}", summoner, e.getMessage());
        } finally {
            leave(connection, frame);
        }
    }

    private static void leave(Connection connection, Frame frame) {
        connection.send(Frame.of(Frame.Kind.LEAVE, frame.id(), new byte[0]));
    }

    private final class Nodes implements HelperEndpoint.Listener {
        @Override
        public void opened(int node, Connection connection) {
            multiplexer.connected(node, connection);
        }

        @Override
        public void received(int node, Connection connection, Frame frame) {
            if (frame.kind() != Frame.Kind.MESSAGE || frame.topic() != Step.SUMMONS.code()) {
                multiplexer.received(node, frame);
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
            multiplexer.disconnected(node, connection);
        }
    }
}
