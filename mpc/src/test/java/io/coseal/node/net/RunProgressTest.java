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
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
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
    void aOneOffRunWaitsWhileAWholeSigningSetMakesProgressAndNotForOneMemberAlone() {
        RunMultiplexer node = multiplexer(PATIENCE);
        CompletableFuture<Message> waiting = receive(node.joinOneOff(ID, MEMBERS, List.of(NodeSet.of(2, 3))));
        Deadline end = Deadline.after(PATIENCE.multipliedBy(2));
        while (!end.hasPassed()) {
            reportProgress(node, 2, 3);
        }

        assertThat(waiting).isNotDone();
        assertTimesOut(waiting, () -> reportProgress(node, 2));
    }

    @Test
    void progressHoldsUpNeitherASigningRunNorASetThatThisNodeIsIn() {
        RunMultiplexer signing = multiplexer(PATIENCE.dividedBy(4));
        assertTimesOut(receive(signing.join(ID, MEMBERS)), () -> reportProgress(signing, 2, 3));

        RunMultiplexer working = multiplexer(PATIENCE.dividedBy(4));
        assertTimesOut(
                receive(working.joinOneOff(ID, MEMBERS, List.of(NodeSet.of(1, 2)))),
                () -> reportProgress(working, 2, 3));
    }

    @Test
    void aMemberThatSendsWithinItsSigningSetTellsThoseWhoWait() {
        RunMultiplexer node = multiplexer(Duration.ofSeconds(-1));
        node.join(new UUID(2, 2), MEMBERS).lane(0).send(2, new Message(Step.ECHO, new byte[1]));
        assertThat(toThree.outboundMessages()).isEmpty();

        node.joinOneOff(ID, MEMBERS, List.of(NodeSet.of(1, 2))).lane(0).send(2, new Message(Step.ECHO, new byte[1]));
        assertThat(Frame.decode(toThree.<ByteBuf>readOutbound().skipBytes(Integer.BYTES))
                        .kind())
                .isEqualTo(Frame.Kind.PROGRESS);
    }

    private static void assertTimesOut(CompletableFuture<Message> waiting, Runnable meanwhile) {
        while (!waiting.isDone()) {
            meanwhile.run();
        }
        assertThatThrownBy(waiting::join).hasMessageContaining("node 2 did not answer in time");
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

    private static void reportProgress(RunMultiplexer node, int... from) {
        IntStream.of(from).forEach(peer -> node.received(peer, Frame.of(Frame.Kind.PROGRESS, ID, new byte[0])));
        Pause.of(Duration.ofMillis(20));
    }
}
