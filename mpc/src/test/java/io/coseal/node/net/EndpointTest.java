package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.wire.roster.Identity;
import io.netty.buffer.ByteBufUtil;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.jsse.BCSSLParameters;
import org.bouncycastle.jsse.BCSSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "post-quantum links", and what a listening node does with bad frames. */
class EndpointTest {
    private static final String HOST = "127.0.0.1";
    private static final Identity SERVER = Identity.generate("server");
    private static final Identity PEER = Identity.generate("peer");
    private static final byte[] CALL = ByteBufUtil.getBytes(
            Frame.of(Frame.Kind.CALL, new UUID(1, 2), new byte[] {42}).encode());

    private final BlockingQueue<Frame> received = new LinkedBlockingQueue<>();
    private Endpoint endpoint;
    private int port;

    @BeforeEach
    void listen() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        endpoint = new Endpoint(new Connection.Listener() {
            @Override
            public void opened(Connection connection) {}

            @Override
            public void received(Connection connection, Frame frame) {
                received.add(frame);
            }

            @Override
            public void closed(Connection connection) {}
        });
        endpoint.follow(Peer.listening(SERVER, port, PEER));
    }

    @AfterEach
    void stillServesItsPeerAndHasTakenNothingElse() throws Exception {
        try (Socket socket = connect(PEER, "X25519MLKEM768", "TLSv1.3")) {
            assertThat(received).isEmpty();
            socket.getOutputStream().write(CALL);
            assertThat(received.poll(30, TimeUnit.SECONDS).body()).containsExactly(42);
        } finally {
            endpoint.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"x25519, TLSv1.3", "secp256r1, TLSv1.3", "SecP256r1MLKEM768, TLSv1.3", "x25519, TLSv1.2"})
    void aPeerWithTheRightKeyButAnotherKeyExchangeIsRefused(String group, String protocol) {
        assertThatThrownBy(() -> connect(PEER, group, protocol).close()).isInstanceOf(IOException.class);
    }

    @Test
    void aStrangerIsRefusedEvenUnderAPeersName() {
        assertThatThrownBy(() -> {
                    try (Socket socket = connect(Identity.generate("peer"), "X25519MLKEM768", "TLSv1.3")) {
                        socket.getOutputStream().write(CALL);
                        new DataInputStream(socket.getInputStream()).readInt();
                    }
                })
                .isInstanceOf(IOException.class);
    }

    @Test
    void aDiallerRefusesAServerWithAnotherKey() {
        assertThatThrownBy(
                        () -> connect(PEER, PEER, "X25519MLKEM768", "TLSv1.3").close())
                .hasStackTraceContaining("not in the roster");
    }

    @Test
    void plainTextIsRefused() throws IOException {
        try (Socket socket = new Socket(HOST, port)) {
            assertClosedAfter(socket, CALL);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "7fffffff",
                "ffffffff",
                "0000000101",
                "000000140205000000000000000000000000000000000000",
                "000000140163000000000000000000000000000000000000"
            })
    void anOversizedShortOrUnknownFrameEndsTheConnection(String hex) throws IOException {
        try (Socket socket = connect(PEER, "X25519MLKEM768", "TLSv1.3")) {
            assertClosedAfter(
                    socket,
                    org.bouncycastle.util.Arrays.concatenate(HexFormat.of().parseHex(hex), CALL));
        }
    }

    @Test
    void theFrameFormatIsPinned() {
        assertThat(HexFormat.of().formatHex(CALL))
                .isEqualTo("00000015" + "01" + "05" + "00000000000000010000000000000002" + "00" + "00" + "2a");
    }

    private static void assertClosedAfter(Socket socket, byte[] bytes) throws IOException {
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write(bytes);
        assertThat(catchThrowable(() -> socket.getInputStream().readAllBytes()) instanceof SocketTimeoutException)
                .isFalse();
    }

    private Socket connect(Identity identity, String group, String protocol) throws IOException {
        return connect(identity, SERVER, group, protocol);
    }

    private Socket connect(Identity identity, Identity expected, String group, String protocol) throws IOException {
        SSLSocket socket = (SSLSocket) new Tls(identity)
                .context(List.of(expected.publicPart()))
                .getSocketFactory()
                .createSocket(HOST, port);
        BCSSLParameters parameters = ((BCSSLSocket) socket).getParameters();
        parameters.setNamedGroups(new String[] {group});
        parameters.setSignatureSchemes(new String[] {"mldsa65"});
        parameters.setProtocols(new String[] {protocol});
        ((BCSSLSocket) socket).setParameters(parameters);
        socket.startHandshake();
        return socket;
    }
}
