package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.PublicIdentity;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CorruptedFrameException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Node 1's multiplexer, with nodes 2 and 3 connected. Its runs are with node 2 alone. */
@Timeout(120)
class RunMultiplexerTest {
    private static final int LIMIT = 48 << 20;
    private static final int WEIGHT = 64;
    private static final NodeSet PAIR = NodeSet.of(1, 2);
    private static final UUID ID = new UUID(1, 1);

    private final EmbeddedChannel toTwo = new EmbeddedChannel();
    private final Connection two = connection(toTwo);
    private final Connection three = connection(new EmbeddedChannel());
    private final RunMultiplexer board = board(Duration.ofHours(1));

    @Test
    void messagesKeepTheirLaneAndOrderEvenIfTheyComeBeforeTheRunIsJoined() {
        board.received(2, message(ID, 1, new byte[] {1}));
        board.received(2, message(ID, 0, new byte[] {2}));
        Run run = board.join(ID, PAIR);
        board.received(2, message(ID, 1, new byte[] {3}));

        assertThat(run.lane(1).receive(2).body()).containsExactly(1);
        assertThat(run.lane(1).receive(2).body()).containsExactly(3);
        assertThat(run.lane(0).receive(2).body()).containsExactly(2);
        assertLost(run, "node 2 did not answer in time");
    }

    @Test
    void aRunNeedsEveryMemberConnected() {
        assertThatThrownBy(() -> board.join(ID, NodeSet.of(1, 2, 4)))
                .isInstanceOf(PeerLostException.class)
                .hasMessage("node 4 cannot be reached");
    }

    @Test
    void anIdIsJoinedOnceAndAnEndedRunTakesNothingMore() {
        Run run = board.join(ID, PAIR);
        assertForgotten(ID);
        run.close();
        run.close();

        assertForgotten(ID);
        assertLost(run, "the run has ended");
        assertThatNoException().isThrownBy(() -> board.received(2, message(ID, 0, new byte[LIMIT + 1])));
        run.lane(0).send(2, new Message(Step.ECHO, new byte[1]));
        assertThat(sent()).extracting(Frame::kind).containsExactly(Frame.Kind.LEAVE);
    }

    @Test
    void onlySoManyEndedRunsAreRemembered() {
        board.join(ID, PAIR).close();
        IntStream.range(1, 16_384)
                .forEach(i -> board.join(new UUID(2, i), NodeSet.of(1)).close());
        assertForgotten(ID);

        board.join(new UUID(3, 0), NodeSet.of(1)).close();
        assertThatNoException().isThrownBy(() -> board.join(ID, PAIR));
    }

    @Test
    void whatAPeerSentBeforeItLeftIsTakenAndNothingAfter() {
        Run run = board.join(ID, PAIR);
        board.received(2, message(ID, 0, new byte[] {1}));
        board.received(2, leave(ID));
        board.received(2, message(ID, 0, new byte[] {2}));

        assertThat(run.lane(0).receive(2).body()).containsExactly(1);
        assertLost(run, "node 2 left the run");
    }

    @Test
    void aNewConnectionEndsTheOldOneAndItsRuns() {
        Run run = board.join(ID, PAIR);
        board.connected(2, connection(new EmbeddedChannel()));

        assertThat(two.isOpen()).isFalse();
        assertLost(run, "node 2 lost its link");
        board.disconnected(2, two);
        assertThat(board.connectedPeers()).isEqualTo(NodeSet.of(2, 3));
    }

    @ParameterizedTest
    @CsvSource({"CALL, 0, 0", "ROSTER, 0, 0", "MESSAGE, 2, 0", "MESSAGE, 0, 63", "MESSAGE, 0, 255"})
    void aFrameOfAnotherKindLaneOrTopicIsRefused(Frame.Kind kind, int lane, int topic) {
        assertThatThrownBy(() -> board.received(2, new Frame(kind, ID, lane, topic, new byte[0])))
                .isInstanceOf(CorruptedFrameException.class)
                .hasMessageContaining("does not belong");
    }

    @Test
    void aPeersUnreadBytesAreLimitedOverAllRunsAndEmptyMessagesCount() {
        Run run = board.join(ID, PAIR);
        UUID other = new UUID(2, 2);
        board.received(2, message(ID, 0, new byte[LIMIT - 3 * WEIGHT]));
        board.received(2, message(other, 0, new byte[0]));

        assertThatThrownBy(() -> board.received(2, message(other, 0, new byte[WEIGHT + 1])))
                .hasMessageContaining("too far ahead");
        board.received(2, message(other, 0, new byte[WEIGHT]));
        board.received(3, message(other, 0, new byte[1000]));
        run.lane(0).receive(2);
        assertThatNoException().isThrownBy(() -> board.received(2, message(other, 0, new byte[1000])));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeerOpensOnlySoManyRunsAheadByMessagesOrByLeaving(boolean leaving) {
        IntConsumer open =
                i -> board.received(2, leaving ? leave(new UUID(2, i)) : message(new UUID(2, i), 0, new byte[0]));
        IntStream.range(0, 64).forEach(open);
        board.join(new UUID(2, 0), PAIR);
        open.accept(64);
        board.join(new UUID(2, 1), PAIR);
        open.accept(65);
        open.accept(66);

        assertForgotten(new UUID(2, 2));
        assertForgotten(new UUID(2, 65));
        assertThatNoException().isThrownBy(() -> board.join(new UUID(2, 66), PAIR));
    }

    @Test
    void aFloodCrowdsOutNoOtherPeersEarlyRun() {
        board.received(2, message(ID, 0, new byte[] {1}));
        board.connected(3, connection(new EmbeddedChannel()));
        IntStream.range(0, 200).forEach(i -> board.received(3, leave(new UUID(3, i))));

        assertThat(board.join(ID, PAIR).lane(0).receive(2).body()).containsExactly(1);
    }

    @Test
    void aRunThatIsNotJoinedInTimeIsForgottenAndAJoinedOneIsNot() {
        RunMultiplexer impatient = board(Duration.ofNanos(-1));
        Run joined = impatient.join(new UUID(2, 2), PAIR);
        impatient.received(2, message(ID, 0, new byte[0]));
        impatient.received(2, message(new UUID(3, 3), 0, new byte[0]));
        impatient.received(2, message(new UUID(2, 2), 0, new byte[] {1}));

        assertThatThrownBy(() -> impatient.join(ID, PAIR)).isInstanceOf(DisagreementException.class);
        assertThat(joined.lane(0).receive(2).body()).containsExactly(1);
    }

    @Test
    void aNodeOutsideARunLeavesNothingInItAndDoesNotWakeIt() throws InterruptedException {
        board.received(3, message(ID, 0, new byte[1]));
        Run run = board.join(ID, PAIR);
        board.received(3, message(ID, 0, new byte[1]));
        board.received(3, leave(ID));
        board.disconnected(3, three);
        Thread waiter = new Thread(run.lane(0)::awaitAny);
        waiter.start();
        while (waiter.isAlive() && waiter.getState() != Thread.State.WAITING) {
            Thread.yield();
        }

        assertThat(waiter.isAlive()).isTrue();
        board.received(2, message(ID, 0, new byte[1]));
        waiter.join();
        assertThatNoException().isThrownBy(() -> board.received(3, message(new UUID(3, 3), 0, new byte[LIMIT])));
    }

    @Test
    void messagesThatNoOneWillReadAreWiped() {
        List<byte[]> bodies = List.of(new byte[] {7}, new byte[] {7}, new byte[] {7});
        Run run = board.join(ID, PAIR);
        board.received(2, message(ID, 0, bodies.get(0)));
        board.received(2, leave(ID));
        board.received(2, message(ID, 0, bodies.get(1)));
        run.close();
        board.received(2, message(ID, 0, bodies.get(2)));

        assertThat(bodies).allSatisfy(body -> assertThat(body).containsOnly(0));
    }

    @Test
    void aRequestToTheProviderGetsItsOwnAnswerOrFailsWithTheLink() {
        Links links = board.join(ID, PAIR).lane(0);
        Connection.Listener provider = board.providerListener();
        assertThat(links.askProvider(new byte[0])).isCompletedExceptionally();

        provider.opened(two);
        CompletableFuture<byte[]> answered = links.askProvider(new byte[0]);
        CompletableFuture<byte[]> waiting = links.askProvider(new byte[0]);
        provider.received(two, Frame.of(Frame.Kind.REPLY, ID, new byte[] {9}));
        provider.received(two, Frame.of(Frame.Kind.REPLY, sent().get(0).id(), new byte[] {1}));
        provider.closed(three);
        assertThat(answered.getNow(null)).containsExactly(1);
        assertThat(waiting).isNotDone();
        assertThat(board.reachesProvider()).isTrue();

        provider.closed(two);
        assertThat(waiting).isCompletedExceptionally();
        assertThat(board.reachesProvider()).isFalse();
    }

    @Test
    void theProvidersAnswersAreLimitedInSize() {
        Connection.Listener provider = board.providerListener();
        provider.received(two, Frame.of(Frame.Kind.REPLY, ID, new byte[2 << 20]));

        assertThatThrownBy(() -> provider.received(two, Frame.of(Frame.Kind.REPLY, ID, new byte[(2 << 20) + 1])))
                .isInstanceOf(CorruptedFrameException.class);
    }

    private RunMultiplexer board(Duration patience) {
        RunMultiplexer made = new RunMultiplexer(1, patience);
        made.connected(2, two);
        made.connected(3, three);
        return made;
    }

    private List<Frame> sent() {
        return toTwo.outboundMessages().stream()
                .map(bytes -> Frame.decode(((ByteBuf) bytes).skipBytes(Integer.BYTES)))
                .toList();
    }

    private void assertForgotten(UUID id) {
        assertThatThrownBy(() -> board.join(id, PAIR))
                .isInstanceOf(DisagreementException.class)
                .hasMessageContaining("used before");
    }

    private static void assertLost(Run run, String why) {
        assertThatThrownBy(() -> run.lane(0).receive(2, Duration.ZERO))
                .isInstanceOf(PeerLostException.class)
                .hasMessage(why);
    }

    private static Connection connection(EmbeddedChannel channel) {
        return new Connection(channel, new PublicIdentity("peer", Bytes.EMPTY), 2);
    }

    private static Frame message(UUID id, int lane, byte[] body) {
        return new Frame(Frame.Kind.MESSAGE, id, lane, Step.ECHO.code(), body);
    }

    private static Frame leave(UUID id) {
        return Frame.of(Frame.Kind.LEAVE, id, new byte[0]);
    }
}
