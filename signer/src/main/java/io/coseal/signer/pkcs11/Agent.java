package io.coseal.signer.pkcs11;

import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import jdk.net.ExtendedSocketOptions;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the PKCS#11 module on a Unix socket. Each connection has a thread, since an approval can take minutes. */
public final class Agent implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    private static final int MOST_CONNECTIONS = 512;

    /** A call for a certificate is far smaller. Larger ones take turns, so that they fit in memory. */
    private static final int SMALL_CALL = 256 << 10;

    private final Semaphore largeCalls = new Semaphore(2, true);
    private final Set<SocketChannel> connections = ConcurrentHashMap.newKeySet();
    private final Set<UserPrincipal> users = new HashSet<>();
    private final Path socket;
    private final CallHandler handler;
    private final ServerSocketChannel listener;

    public Agent(AgentSettings settings) {
        socket = settings.socket();
        handler = new CallHandler(settings);
        try {
            for (String name : settings.users()) {
                users.add(
                        FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(name));
            }
            removeStaleSocket();
            listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(socket), MOST_CONNECTIONS);
            // A file's mode cannot name several users, so with any others the check of each peer stands alone.
            Files.setPosixFilePermissions(
                    socket, PosixFilePermissions.fromString(users.isEmpty() ? "rw-------" : "rw-rw-rw-"));
            users.add(Files.getOwner(socket));
        } catch (UserPrincipalNotFoundException e) {
            throw Problem.INVALID.because("\"users\" names " + e.getName() + ", who has no account on this machine", e);
        } catch (IOException e) {
            throw DurableFiles.failure("listen at", socket, e);
        }
        start("pkcs11-listener", this::acceptAll);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        connections.forEach(IOUtils::closeQuietly);
        DurableFiles.delete(socket);
    }

    private void removeStaleSocket() throws IOException {
        if (!Files.exists(socket, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!Files.readAttributes(socket, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .isOther()) {
            throw Problem.CONFLICT.because(socket + " is not a socket. Give \"socket\" another path.");
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
            throw Problem.CONFLICT.because("another agent listens at " + socket + ". Stop it first.");
        } catch (ConnectException e) {
            Files.delete(socket);
        }
    }

    private void acceptAll() {
        while (listener.isOpen()) {
            try {
                admit(listener.accept());
            } catch (IOException e) {
                LOG.debug("Could not accept a connection", e);
                Pause.of(Duration.ofMillis(100));
            }
        }
    }

    private void admit(SocketChannel peer) throws IOException {
        UserPrincipal user = peer.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
        if (!users.contains(user)) {
            LOG.warn("Refused user {}, who is not in \"users\"", Text.printable(user.getName()));
            peer.close();
        } else if (connections.size() >= MOST_CONNECTIONS) {
            LOG.warn("Refused a session, as {} are open", MOST_CONNECTIONS);
            peer.close();
        } else {
            connections.add(peer);
            start("pkcs11-session", () -> serve(peer));
        }
    }

    private void serve(SocketChannel peer) {
        try (peer) {
            InputStream in = Channels.newInputStream(peer);
            while (listener.isOpen()) {
                long length = new Frame(IOUtils.toByteArray(in, Long.BYTES)).number();
                if (length < 0 || length > Frame.LARGEST) {
                    throw new IOException("a call is over the limit");
                }
                Channels.newOutputStream(peer).write(Frame.encode(answer(in, (int) length)));
            }
        } catch (IOException e) {
            LOG.debug("A session has ended", e);
        } finally {
            connections.remove(peer);
        }
    }

    private byte[] answer(InputStream in, int length) throws IOException {
        int places = length > SMALL_CALL ? 1 : 0;
        if (places > 0) {
            largeCalls.acquireUninterruptibly();
        }
        // The call holds the PIN.
        try (Secret call = Secret.wrap(IOUtils.toByteArray(in, length))) {
            return handler.answer(new Frame(call.bytes()));
        } finally {
            largeCalls.release(places);
        }
    }

    private static void start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }
}
