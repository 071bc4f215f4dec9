package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.link.PeerLostException;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Connection;
import io.coseal.node.net.Endpoint;
import io.coseal.node.net.Frame;
import io.coseal.node.net.Peer;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The server in front of a dispatcher that does whatever the test says. */
@Timeout(180)
class CallServerTest {
    private static final Identity NODE = Identity.generate("node");
    private static final int EMPTY_CALL = CallEnvelope.of(new Call.Status()).encode().length;

    private final Semaphore gate = new Semaphore(0);
    private volatile Runnable work = gate::acquireUninterruptibly;
    private final CallServer calls = new CallServer((connection, envelope) -> {
        work.run();
        return new Reply.Done();
    });
    private final Endpoint endpoint = new Endpoint(new Connection.Listener() {
        @Override
        public void opened(Connection connection) {}

        @Override
        public void received(Connection connection, Frame frame) {
            calls.accept(connection, frame);
        }

        @Override
        public void closed(Connection connection) {}
    });
    private Peer service;

    @BeforeEach
    void connect() throws IOException {
        int port = Peer.freePort();
        endpoint.follow(Peer.listening(NODE, port, Site.SERVICE));
        service = new Peer(Site.SERVICE, NODE.publicPart(), port);
    }

    @AfterEach
    void close() {
        gate.release(100);
        service.close();
        endpoint.close();
        calls.close();
    }

    @Test
    void eachKindOfFailureGetsItsOwnAnswerAndAFaultGivesNothingAway() {
        Map.of(
                        Problem.REFUSED.because("no"),
                        new Reply.Failure(Problem.REFUSED, "no"),
                        new PeerLostException("gone"),
                        new Reply.Failure(Problem.UNAVAILABLE, "gone"),
                        new IllegalStateException("secret"),
                        new Reply.Failure(Problem.INTERNAL, "it met an unexpected error. See its log."))
                .forEach((failure, expected) -> {
                    work = () -> {
                        throw failure;
                    };
                    service.send(call(EMPTY_CALL));
                    assertThat(reply()).isEqualTo(expected);
                });
    }

    @Test
    void aMalformedCallIsAnsweredAndAnotherKindOfFrameEndsTheConnection() {
        service.send(Frame.of(Frame.Kind.CALL, UUID.randomUUID(), new byte[3]));
        assertThat(problem()).isEqualTo(Problem.INVALID);

        service.send(
                Frame.of(Frame.Kind.REPLY, UUID.randomUUID(), call(EMPTY_CALL).body()));
        assertThat(service.isServed()).isFalse();
    }

    @Test
    void theCallAfterThirtyTwoIsBusyAndItsBytesAreGivenBack() {
        IntStream.range(0, 32).forEach(i -> service.send(call(EMPTY_CALL)));
        service.send(call(16 << 20));
        assertThat(problem()).isEqualTo(Problem.BUSY);

        gate.release(100);
        assertThat(Stream.generate(this::reply).limit(32)).containsOnly(new Reply.Done());
        do {
            service.send(call(16 << 20));
        } while (!reply().equals(new Reply.Done()));
    }

    @Test
    void callsInFlightAreLimitedInBytes() {
        service.send(call(15 << 20), call(15 << 20), call(EMPTY_CALL));
        assertThat(problem()).isEqualTo(Problem.BUSY);

        gate.release(100);
        assertThat(Stream.generate(this::reply).limit(2)).containsOnly(new Reply.Done());
        service.send(call(EMPTY_CALL));
        assertThat(reply()).isEqualTo(new Reply.Done());
    }

    @Test
    void aServerThatIsStoppingSaysSo() {
        calls.close();
        service.send(call(EMPTY_CALL));

        assertThat(reply()).isEqualTo(new Reply.Failure(Problem.UNAVAILABLE, "it is stopping"));
    }

    private Problem problem() {
        return ((Reply.Failure) reply()).problem();
    }

    private Reply reply() {
        return Json.read(service.next().orElseThrow().body(), Reply.class);
    }

    private static Frame call(int bytes) {
        return Frame.of(
                Frame.Kind.CALL,
                UUID.randomUUID(),
                new CallEnvelope(new Call.Status(), new byte[bytes - EMPTY_CALL]).encode());
    }
}
