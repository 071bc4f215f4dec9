package io.coseal.node.net;

import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.Identity;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.jsse.BCSSLParameters;
import org.bouncycastle.jsse.BCSSLSocket;

/** The far end of a link to a server on loopback. A test drives it frame by frame, and need not keep the rules. */
public final class Peer implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private final Socket socket;

    public Peer(Identity identity, PublicIdentity server, int port) throws IOException {
        this(identity, server, new Socket(HOST, port));
    }

    Peer(Identity identity, PublicIdentity server, Socket connected) throws IOException {
        SSLSocket tls = (SSLSocket) new Tls(identity)
                .context(List.of(server))
                .getSocketFactory()
                .createSocket(connected, HOST, connected.getPort(), true);
        BCSSLParameters parameters = ((BCSSLSocket) tls).getParameters();
        parameters.setNamedGroups(new String[] {"X25519MLKEM768"});
        parameters.setSignatureSchemes(new String[] {"mldsa65"});
        ((BCSSLSocket) tls).setParameters(parameters);
        tls.setTcpNoDelay(true);
        tls.setSoTimeout(60_000);
        tls.startHandshake();
        socket = tls;
    }

    /** For an endpoint that takes these peers in as services. */
    public static LinkPlan listening(Identity server, int port, Identity... peers) {
        Map<PublicIdentity, Integer> accepted =
                Stream.of(peers).collect(Collectors.toMap(Identity::publicPart, any -> Connection.SERVICE));
        return new LinkPlan(server, Optional.of(new InetSocketAddress(HOST, port)), accepted, List.of());
    }

    public static int freePort() {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether a server there takes this identity in. */
    public static boolean isAdmitted(Identity identity, PublicIdentity server, int port) {
        try (Peer peer = new Peer(identity, server, port)) {
            return peer.isServed();
        } catch (IOException e) {
            return false;
        }
    }

    /** In one write. */
    public void send(Frame... frames) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Stream.of(frames).forEach(frame -> all.writeBytes(ByteBufUtil.getBytes(frame.encode())));
        write(all.toByteArray());
    }

    public void write(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException e) {
            // The server has hung up, which the next read shows.
        }
    }

    /** The next frame that is no ping. Empty if the server hangs up, which it never has to do for silence. */
    public Optional<Frame> next() {
        try {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            for (int pings = 0; pings < 120; pings++) {
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                Frame frame = Frame.decode(Unpooled.wrappedBuffer(bytes));
                if (frame.kind() != Frame.Kind.PING) {
                    return Optional.of(frame);
                }
                send(Frame.of(Frame.Kind.PONG, frame.id(), new byte[0]));
            }
            throw new AssertionError("the server only pings");
        } catch (SocketTimeoutException e) {
            throw new AssertionError(e);
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Whether the server is still there after all that was sent. It passes over other frames. */
    public boolean isServed() {
        UUID id = UUID.randomUUID();
        send(Frame.of(Frame.Kind.PING, id, new byte[0]));
        Optional<Frame> frame = next();
        while (frame.filter(other -> !other.id().equals(id)).isPresent()) {
            frame = next();
        }
        return frame.isPresent();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // The server has hung up first.
        }
    }
}
