package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.NodeEntry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Which links an endpoint makes, keeps and ends. */
@Timeout(120)
class LinkPlanTest {
    private static final Identity SERVER = Identity.generate("server");
    private static final Identity ANN = Identity.generate("ann");
    private static final Identity BOB = Identity.generate("bob");

    private final int port = Peer.freePort();
    private final NodeEntry entry = new NodeEntry(1, Peer.HOST, port, SERVER.publicPart());
    private final Endpoint server = new Endpoint(new Events());
    private final Events events = new Events();

    @AfterEach
    void close() {
        server.close();
    }

    @Test
    void aSlowNameServerHoldsUpOnlyTheLinkThatWaitsForIt() throws InterruptedException {
        Semaphore answers = new Semaphore(0);
        AtomicInteger lookups = new AtomicInteger();
        UnaryOperator<InetSocketAddress> resolver = named -> {
            if (named.getHostString().equals("slow.invalid")) {
                answers.acquireUninterruptibly();
                if (lookups.incrementAndGet() == 1) {
                    return named;
                }
            }
            return new InetSocketAddress(Peer.HOST, port);
        };
        server.follow(Peer.listening(SERVER, port, ANN));
        try (Endpoint client = new Endpoint(events, resolver)) {
            client.follow(dialling(ANN, new NodeEntry(2, "slow.invalid", port, SERVER.publicPart()), entry));
            assertThat(events.opened.take().peerId()).isEqualTo(1);

            answers.release(2);
            assertThat(events.opened.take().peerId()).isEqualTo(2);
        }
    }

    @Test
    void aServerKeepsThePeersThatStayAndDropsThoseThatLeaveOrChangeTheirRole() throws IOException {
        server.follow(Peer.listening(SERVER, port, ANN, BOB));
        try (Peer ann = new Peer(ANN, SERVER.publicPart(), port);
                Peer bob = new Peer(BOB, SERVER.publicPart(), port)) {
            assertThat(List.of(ann, bob)).allMatch(Peer::isServed);

            LinkPlan onlyAnn = Peer.listening(SERVER, port, ANN);
            server.follow(onlyAnn);
            assertThat(ann.isServed()).isTrue();
            assertThat(bob.isServed()).isFalse();
            assertThat(Peer.isAdmitted(BOB, SERVER.publicPart(), port)).isFalse();

            server.follow(new LinkPlan(SERVER, onlyAnn.listening(), Map.of(ANN.publicPart(), 7), List.of()));
            assertThat(ann.isServed()).isFalse();
        }
    }

    @Test
    void aHandshakeThatBeganUnderTheOldPlanIsEnded() throws IOException {
        server.follow(Peer.listening(SERVER, port, ANN, BOB));
        try (Socket early = new Socket(Peer.HOST, port)) {
            assertThat(Peer.isAdmitted(ANN, SERVER.publicPart(), port)).isTrue();
            server.follow(Peer.listening(SERVER, port, ANN));

            assertThatThrownBy(() -> {
                        try (Peer bob = new Peer(BOB, SERVER.publicPart(), early)) {
                            assertThat(bob.isServed()).isTrue();
                        }
                    })
                    .isInstanceOf(IOException.class);
        }
    }

    @Test
    void aServerMovesToANewPortAndANewIdentityEndsAllOfItsLinks() throws IOException {
        server.follow(Peer.listening(SERVER, port, ANN));
        int other = Peer.freePort();
        try (Peer ann = new Peer(ANN, SERVER.publicPart(), port)) {
            assertThat(ann.isServed()).isTrue();
            server.follow(Peer.listening(SERVER, other, ANN));
            assertThat(ann.isServed()).isTrue();
            assertThat(Peer.isAdmitted(ANN, SERVER.publicPart(), port)).isFalse();

            server.follow(Peer.listening(BOB, other, ANN));
            assertThat(ann.isServed()).isFalse();
            assertThat(Peer.isAdmitted(ANN, BOB.publicPart(), other)).isTrue();
        }
    }

    @Test
    void aDiallerKeepsItsLinkUntilItsOwnIdentityOrItsServerLeavesThePlan() throws InterruptedException {
        server.follow(Peer.listening(SERVER, port, ANN, BOB));
        try (Endpoint client = new Endpoint(events)) {
            client.follow(dialling(ANN, entry));
            Connection first = events.opened.take();
            client.follow(dialling(ANN, entry, new NodeEntry(2, Peer.HOST, port, SERVER.publicPart())));
            assertThat(events.opened.take().peerId()).isEqualTo(2);
            assertThat(events.closed).isEmpty();

            client.follow(dialling(ANN, entry));
            assertThat(events.closed.take().peerId()).isEqualTo(2);

            client.follow(dialling(BOB, entry));
            assertThat(events.closed.take()).isEqualTo(first);
            assertThat(events.opened.take().peerId()).isEqualTo(1);
        }
    }

    private static LinkPlan dialling(Identity self, NodeEntry... servers) {
        return new LinkPlan(self, Optional.empty(), Map.of(), List.of(servers));
    }

    private static final class Events implements Connection.Listener {
        final BlockingQueue<Connection> opened = new LinkedBlockingQueue<>();
        final BlockingQueue<Connection> closed = new LinkedBlockingQueue<>();

        @Override
        public void opened(Connection connection) {
            opened.add(connection);
        }

        @Override
        public void received(Connection connection, Frame frame) {}

        @Override
        public void closed(Connection connection) {
            closed.add(connection);
        }
    }
}
