package io.coseal.node;

import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Frame;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.CosealException;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running provider of correlated randomness. */
public final class ProviderServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProviderServer.class);
    private static final int MOST_WAITING = 512;
    private static final int LARGEST_REQUEST = 4096;

    private final Map<Integer, Semaphore> waiting = new ConcurrentHashMap<>();
    private final ProviderDealer dealer = new ProviderDealer();
    private final ExecutorService workers = Executors.newFixedThreadPool(
            Math.max(2, Runtime.getRuntime().availableProcessors()), new DefaultThreadFactory("dealing", true));
    private final HelperEndpoint endpoint;

    public ProviderServer(NodeFolder folder, LocalIdentity local) {
        endpoint = new HelperEndpoint(folder, local, Helper.PROVIDER, this::accept);
    }

    @Override
    public void close() {
        workers.shutdown();
        endpoint.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure to send closes the connection.
    private void accept(int node, Connection connection, Frame frame) {
        if (frame.body().length > LARGEST_REQUEST) {
            throw new CorruptedFrameException("a request is too large");
        }
        Semaphore places = waiting.computeIfAbsent(node, any -> new Semaphore(MOST_WAITING));
        if (!places.tryAcquire()) {
            throw new CorruptedFrameException("it has too many requests waiting");
        }
        workers.execute(() -> {
            places.release();
            try {
                dealer.serve(node, frame.body())
                        .thenAccept(answer -> connection.sendSecret(Frame.of(Frame.Kind.REPLY, frame.id(), answer)));
            } catch (CosealException e) {
                LOG.warn("Refused what node {} sent: {}", node, e.getMessage());
            }
        });
    }
}
