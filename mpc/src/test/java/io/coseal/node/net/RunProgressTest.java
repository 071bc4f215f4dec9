package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.wire.Bytes;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.PublicIdentity;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Node 1 waits for node 2, which is at work with others. */
@Timeout(60)
class RunProgressTest {
    private static final UUID ID = new UUID(1, 1);
    private static final NodeSet MEMBERS = NodeSet.of(1, 2, 3);
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final EmbeddedChannel toThree = new EmbeddedChannel();

    @Test
    void aOneOffRunWaitsForAMemberWhileItMakesProgressAndNoLonger() {
        RunMultiplexer node = multiplexer(PATIENCE);
        CompletableFuture<Message> waiting = receive(node.joinOneOff(ID, MEMBERS));
        Deadline end = Deadline.after(PATIENCE.multipliedBy(2));
        while (!end.hasPassed()) {
            reportProgress(node, 2);
        }

        assertThat(waiting).isNotDone();
        while (!waiting.isDone()) {
            reportProgress(node, 3);
        }
        assertThatThrownBy(waiting::join).hasMessageContaining("node 2 did not answer in time");
    }

    @Test
    void progressDoesNotHoldUpASigningRun() {
        RunMultiplexer node = multiplexer(PATIENCE.dividedBy(4));
        CompletableFuture<Message> waiting = receive(node.join(ID, MEMBERS));
        while (!waiting.isDone()) {
            reportProgress(node, 2);
        }

        assertThatThrownBy(waiting::join).hasMessageContaining("node 2 did not answer in time");
    }

    @Test
    void aMemberThatSendsToAnotherInAOneOffRunTellsTheRest() {
        RunMultiplexer node = multiplexer(Duration.ofSeconds(-1));
        node.join(new UUID(2, 2), MEMBERS).lane(0).send(2, new Message(Step.ECHO, new byte[1]));
        assertThat(toThree.outboundMessages()).isEmpty();

        node.joinOneOff(ID, MEMBERS).lane(0).send(2, new Message(Step.ECHO, new byte[1]));
        assertThat(Frame.decode(toThree.<ByteBuf>readOutbound().skipBytes(Integer.BYTES))
                        .kind())
                .isEqualTo(Frame.Kind.PROGRESS);
    }

    private RunMultiplexer multiplexer(Duration patience) {
        RunMultiplexer node = new RunMultiplexer(1, patience);
        PublicIdentity peer = new PublicIdentity("peer", Bytes.EMPTY);
        node.connected(2, new Connection(new EmbeddedChannel(), peer, 2));
        node.connected(3, new Connection(toThree, peer, 3));
        return node;
    }

    private static CompletableFuture<Message> receive(Run run) {
        return CompletableFuture.supplyAsync(() -> run.lane(0).receive(2), task -> new Thread(task).start());
    }

    private static void reportProgress(RunMultiplexer node, int from) {
        node.received(from, Frame.of(Frame.Kind.PROGRESS, ID, new byte[0]));
        Pause.of(Duration.ofMillis(20));
    }
}
