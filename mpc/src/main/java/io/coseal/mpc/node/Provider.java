package io.coseal.mpc.node;

import io.coseal.mpc.net.Connection;
import io.coseal.mpc.net.Endpoint;
import io.coseal.mpc.net.Frame;
import io.coseal.mpc.threshold.Dealer;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.Membership;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running provider of correlated randomness. Only nodes connect to it, over the same kind of link as between them. */
public final class Provider implements AutoCloseable {
    /** The id in its folder's settings, which no node has. */
    public static final int ID = 999;

    /** A node sends its roster in a frame of this kind, since no service talks to the provider. */
    static final Frame.Kind ROSTER = Frame.Kind.MESSAGE;

    private static final Logger LOG = LoggerFactory.getLogger(Provider.class);
    private static final int MOST_WAITING = 64;
    private static final int LARGEST_REQUEST = 4096;

    private final NodeFolder.Settings settings;
    private final Seat seat;
    private final Map<Integer, Semaphore> waiting = new ConcurrentHashMap<>();
    private final Dealer dealer = new Dealer();
    private final ExecutorService workers;
    private Optional<Endpoint> endpoint = Optional.empty();

    public Provider(NodeFolder folder, Seat seat) {
        this.seat = seat;
        settings = folder.settings();
        int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
        workers = new ThreadPoolExecutor(
                threads,
                threads,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                new DefaultThreadFactory("dealing", true));
        listen();
    }

    @Override
    public synchronized void close() {
        workers.shutdown();
        endpoint.ifPresent(Endpoint::close);
    }

    private synchronized void listen() {
        endpoint.ifPresent(Endpoint::close);
        Membership members = seat.roster().current();
        Roster.NodeEntry self = members.provider()
                .filter(entry -> entry.identity().equals(seat.identity().publicPart()))
                .orElseThrow(
                        () -> Problem.INVALID.because(
                                "the roster does not name this provider. Give it the current one with 'coseal roster install'."));
        endpoint = Optional.of(new Endpoint(seat.identity(), new Requests(members)));
        endpoint.get()
                .listen(
                        settings.listenHost(),
                        self.port(),
                        members.nodes().stream().map(Roster.NodeEntry::identity).toList());
    }

    private synchronized void follow(Roster.History history) {
        int before = seat.roster().generation();
        try {
            seat.roster().follow(history);
        } finally {
            if (seat.roster().generation() > before && !workers.isShutdown()) {
                listen();
            }
        }
    }

    private final class Requests implements Connection.Listener {
        private final Membership members;

        Requests(Membership members) {
            this.members = members;
        }

        @Override
        public void opened(Connection connection) {}

        /** Throwing ends that node's connection. */
        @Override
        public void received(Connection connection, Frame frame) {
            int node = members.nodes().stream()
                    .filter(entry -> entry.identity().equals(connection.peer()))
                    .findFirst()
                    .orElseThrow()
                    .id();
            if (frame.kind() != ROSTER && frame.body().length > LARGEST_REQUEST) {
                throw new CorruptedFrameException("a request is too large");
            }
            Semaphore places = waiting.computeIfAbsent(node, any -> new Semaphore(MOST_WAITING));
            if (!places.tryAcquire()) {
                throw new CorruptedFrameException("it has too many requests waiting");
            }
            workers.execute(() -> {
                places.release();
                try {
                    if (frame.kind() == ROSTER) {
                        follow(Json.read(frame.body(), Roster.History.class));
                    } else {
                        connection.send(Frame.of(Frame.Kind.REPLY, frame.id(), dealer.answer(node, frame.body())));
                    }
                } catch (CosealException e) {
                    LOG.warn("Refused what node {} sent: {}", node, e.getMessage());
                }
            });
        }

        @Override
        public void closed(Connection connection) {}
    }
}
