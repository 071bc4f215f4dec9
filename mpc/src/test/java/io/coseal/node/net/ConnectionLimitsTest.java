package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.wire.CosealException;
import io.coseal.wire.roster.Identity;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Invariant "bounded cost" at the sockets: what a peer with a right to connect, or a stranger, can make a server hold. */
@Timeout(180)
class ConnectionLimitsTest {
    private static final Identity SERVER = Identity.generate("server");
    private static final Identity PEER = Identity.generate("peer");
    private static final Identity OTHER = Identity.generate("other");
    private static final byte[] NOTHING = {};

    private final int port = Peer.freePort();
    private final BlockingQueue<Connection> opened = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
    private final List<AutoCloseable> sockets = new ArrayList<>();
    private final Endpoint endpoint = new Endpoint(new Connection.Listener() {
        @Override
        public void opened(Connection connection) {
            opened.add(connection);
        }

        @Override
        public void received(Connection connection, Frame frame) {
            if (frame.kind() == Frame.Kind.REPLY) {
                connection.send(call(21 << 20));
            } else {
                events.add(frame.body().length + " bytes");
            }
        }

        @Override
        public void closed(Connection connection) {
            events.add("closed");
        }
    });

    @BeforeEach
    void listen() {
        endpoint.follow(Peer.listening(SERVER, port, PEER, OTHER));
    }

    @AfterEach
    void close() throws Exception {
        endpoint.close();
        for (AutoCloseable socket : sockets) {
            socket.close();
        }
    }

    @Test
    void theLargestFrameIsTakenAndALargerOneIsRefusedByItsLengthAlone() throws Exception {
        Peer peer = connect(PEER);
        int body = Frame.LARGEST - Integer.BYTES - Frame.HEADER_BYTES;
        peer.send(call(body));
        assertThat(events.take()).isEqualTo(body + " bytes");

        peer.write(ByteBuffer.allocate(Integer.BYTES)
                .putInt(Frame.HEADER_BYTES + body + 1)
                .array());
        assertThat(peer.isServed()).isFalse();
    }

    @Test
    void aPeerThatAsksAndNeverReadsIsDropped() throws Exception {
        Peer peer = connect(PEER);
        Frame question = Frame.of(Frame.Kind.REPLY, new UUID(0, 0), NOTHING);
        peer.send(question, question, question, question);

        assertThat(events.take()).isEqualTo("closed");
        assertThat(connect(PEER).isServed()).isTrue();
    }

    @Test
    void oneIdentitysUnfinishedFramesAreLimitedOverAllItsConnections() throws IOException {
        int megabytes = 21;
        byte[] frame = ByteBufUtil.getBytes(call(megabytes << 20).encode());
        List<Peer> peers = List.of(connect(OTHER), connect(PEER), connect(PEER), connect(PEER), connect(PEER));
        for (int at = 0; at < frame.length; at += 1 << 20) {
            byte[] piece = Arrays.copyOfRange(frame, at, Math.min(frame.length, at + (1 << 20)));
            peers.forEach(peer -> peer.write(piece));
        }

        assertThat(peers.stream().map(Peer::isServed)).startsWith(true).containsOnlyOnce(false);
    }

    @Test
    void anIdentitysOldestConnectionMakesWayForOneTooMany() throws IOException {
        Peer other = connect(OTHER);
        List<Peer> peers = new ArrayList<>();
        while (peers.size() < 32) {
            peers.add(connect(PEER));
            assertThat(other.isServed()).isTrue();
            assertThat(peers).allMatch(Peer::isServed);
        }

        assertThat(connect(PEER).isServed()).isTrue();
        assertThat(peers.remove(0).isServed()).isFalse();
        assertThat(peers).allMatch(Peer::isServed);
        assertThat(other.isServed()).isTrue();
    }

    @Test
    void silentStrangersLoseTheirPlacesToAPeer() throws IOException {
        List<Socket> strangers = new ArrayList<>();
        while (strangers.size() < 64) {
            strangers.add(new Socket(Peer.HOST, port));
        }
        sockets.addAll(strangers);

        assertThat(connect(PEER).isServed()).isTrue();
        assertThat(strangers.stream().limit(2).map(ConnectionLimitsTest::isClosed))
                .containsExactly(true, false);
    }

    @Test
    void aSecretIsWipedOnceItHasBeenSentOrCannotBe() throws Exception {
        Peer peer = connect(PEER);
        assertThat(peer.isServed()).isTrue();
        RunMultiplexer board = new RunMultiplexer(1, Duration.ZERO);
        Connection connection = opened.take();
        board.connected(2, connection);
        Run run = board.join(new UUID(1, 1), NodeSet.of(1, 2));
        byte[] plain = {6};
        List<byte[]> secrets = List.of(new byte[] {7}, new byte[] {7}, new byte[] {7});

        run.lane(0).send(2, new Message(Step.DEAL, secrets.get(0), true));
        run.lane(0).send(2, new Message(Step.ECHO, plain));
        assertThat(peer.next().orElseThrow().body()).containsExactly(7);
        assertThat(peer.next().orElseThrow().body()).containsExactly(6);
        assertThat(peer.isServed()).isTrue();
        endpoint.close();
        run.lane(0).send(2, new Message(Step.DEAL, secrets.get(1), true));
        run.close();
        run.lane(0).send(2, new Message(Step.DEAL, secrets.get(2), true));

        assertThat(plain).containsExactly(6);
        assertThat(secrets).allSatisfy(secret -> assertThat(secret).containsOnly(0));
    }

    @Test
    void aPortThatIsTakenIsNamed() {
        try (Endpoint second = new Endpoint(new ProviderLink())) {
            assertThatThrownBy(() -> second.follow(Peer.listening(SERVER, port)))
                    .isInstanceOf(CosealException.class)
                    .hasMessageStartingWith("cannot listen on 127.0.0.1:" + port);
        }
    }

    private Peer connect(Identity identity) throws IOException {
        Peer peer = new Peer(identity, SERVER.publicPart(), port);
        sockets.add(peer);
        return peer;
    }

    private static boolean isClosed(Socket socket) {
        try {
            socket.setSoTimeout(200);
            socket.getInputStream().readAllBytes();
            return true;
        } catch (IOException e) {
            return !(e instanceof SocketTimeoutException);
        }
    }

    private static Frame call(int bytes) {
        return Frame.of(Frame.Kind.CALL, new UUID(0, 0), new byte[bytes]);
    }
}
