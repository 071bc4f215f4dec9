package io.coseal.node;

import io.coseal.mpc.link.AbortException;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Frame;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a service's calls on worker threads, and says "busy" at once when it has too many. */
final class CallServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CallServer.class);
    private static final int MOST_CALLS = 32;

    private final BiFunction<Connection, CallEnvelope, Reply> handler;
    private final Semaphore bytesInFlight = new Semaphore(Frame.LARGEST + (8 << 20));
    private final ExecutorService workers = new ThreadPoolExecutor(
            0, MOST_CALLS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), new DefaultThreadFactory("call", true));

    CallServer(BiFunction<Connection, CallEnvelope, Reply> handler) {
        this.handler = handler;
    }

    void accept(Connection service, Frame frame) {
        if (frame.kind() != Frame.Kind.CALL) {
            throw new CorruptedFrameException("a service may send only calls");
        }
        int size = frame.body().length;
        if (bytesInFlight.tryAcquire(size)) {
            try {
                workers.execute(() -> {
                    Reply reply;
                    try {
                        reply = answer(service, frame.body());
                    } finally {
                        bytesInFlight.release(size);
                    }
                    reply(service, frame, reply);
                });
                return;
            } catch (RejectedExecutionException e) {
                bytesInFlight.release(size);
            }
        }
        Reply busy = new Reply.Failure(Problem.BUSY, "it has too many calls at once. Try again later.");
        reply(service, frame, workers.isShutdown() ? new Reply.Failure(Problem.UNAVAILABLE, "it is stopping") : busy);
    }

    @Override
    public void close() {
        workers.shutdown();
        try {
            workers.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Reply answer(Connection service, byte[] body) {
        try {
            return handler.apply(service, CallEnvelope.decode(body));
        } catch (CosealException e) {
            LOG.info("Did not carry out a call from {}: {}", service.peer().name(), e.getMessage());
            return new Reply.Failure(e.problem(), e.getMessage());
        } catch (AbortException e) {
            LOG.warn("A run ended early: {}", e.getMessage());
            return new Reply.Failure(Problem.UNAVAILABLE, String.valueOf(e.getMessage()));
        } catch (RuntimeException e) {
            LOG.error("A call failed", e);
            return new Reply.Failure(Problem.INTERNAL, "it met an unexpected error. See its log.");
        }
    }

    private static void reply(Connection service, Frame call, Reply reply) {
        service.send(Frame.of(Frame.Kind.REPLY, call.id(), Json.bytes(reply)));
    }
}
