package io.coseal.node.acme;

import io.coseal.wire.Deadline;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.apache.commons.io.IOUtils;

/** Makes every connection of one validation: to the very address that the guard has passed, and only until the deadline. */
record GuardedConnector(NetworkGuard guard, DnsLookup dns, Deadline end) {
    private static final int MOST_ADDRESSES = 8;
    private static final int CONNECT_MILLIS = 3000;

    Socket connect(Identifier host, int port) {
        UnmetChallenge failure = new UnmetChallenge(AcmeChallenge.Fault.DNS, host.value() + " has no address in DNS");
        Iterator<InetAddress> addresses = dns.addressesOf(host);
        for (int tried = 0; tried < MOST_ADDRESSES && addresses.hasNext(); tried++) {
            InetAddress address = addresses.next();
            if (!guard.permits(address)) {
                failure = new UnmetChallenge(
                        AcmeChallenge.Fault.CONNECTION,
                        host.value()
                                + " is outside the networks that this CA validates in. See 'coseal acme enable --network'.");
                continue;
            }
            Socket socket = new Socket(Proxy.NO_PROXY);
            // A read's own time limit would let a server that trickles bytes hold the node for ever.
            CompletableFuture.delayedExecutor(end.remaining().toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(() -> IOUtils.closeQuietly(socket));
            try {
                socket.connect(new InetSocketAddress(address, port), CONNECT_MILLIS);
                return socket;
            } catch (IOException e) {
                IOUtils.closeQuietly(socket);
                failure = new UnmetChallenge(
                        AcmeChallenge.Fault.CONNECTION,
                        "cannot connect to port " + port + " of " + host.value()
                                + ". Check that it listens, and the firewalls.");
            }
        }
        throw failure;
    }

    /** The server may have no certificate yet that anyone trusts, so none is checked. */
    static SSLSocket secure(Socket plain, Optional<String> serverName, String... protocols) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new AnyCertificate()}, null);
            SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, null, plain.getPort(), false);
            SSLParameters parameters = socket.getSSLParameters();
            serverName.ifPresent(name -> parameters.setServerNames(List.of(new SNIHostName(name))));
            parameters.setApplicationProtocols(protocols);
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            return socket;
        } catch (GeneralSecurityException | IOException e) {
            throw new UnmetChallenge(
                    AcmeChallenge.Fault.TLS, "the TLS handshake on port " + plain.getPort() + " failed");
        }
    }
}
