package io.coseal.mpc.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CoinTossTest {
    private static final NodeSet TWO = NodeSet.upTo(2);
    private static final byte[] RUN = {1};

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void oneHonestMemberMakesTheCoinFresh(int honest) {
        View<byte[]> earlier = tossed().get(honest - 1);

        assertThat(Stream.generate(() -> Bytes.of(toss(replaying(earlier), RUN)))
                        .limit(3))
                .doesNotHaveDuplicates();
    }

    @Test
    void aCommitmentFromAnotherRunOrAuthorIsRefused() {
        assertThatThrownBy(() -> toss(replaying(tossed().get(0)), new byte[] {2}))
                .hasMessageContaining("not committed to");
        assertThatThrownBy(() -> toss(new Mirror(1), RUN)).hasMessageContaining("not committed to");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aPartThatWasNotCommittedToIsRefused(int cheater) {
        Wiretap.Tamper tamper =
                (index, to, message) -> message.topic() == Step.COIN_REVEAL ? Wiretap.flip(message, 9) : message;

        assertThat(Simulation.withCheater(TWO, cheater, tamper, links -> toss(links, RUN))
                        .get(2 - cheater)
                        .failure())
                .isInstanceOf(CheatingException.class)
                .hasMessage("node " + cheater + " revealed a coin that it had not committed to");
    }

    @Test
    void noPartIsRevealedIfMembersHoldDifferentCommitments() {
        NodeSet three = NodeSet.upTo(3);
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Step.COIN_COMMITMENT && to == 1 ? Wiretap.flip(message, 0) : message;

        assertThat(Simulation.withCheater(
                        three, 3, tamper, links -> CoinToss.run(new MessageRounds(links, three), RUN)))
                .allMatch(outcome ->
                        outcome.failure() instanceof CheatingException && !outcome.hasSent(Step.COIN_REVEAL));
    }

    private static List<View<byte[]>> tossed() {
        return View.of(TWO, links -> toss(links, RUN));
    }

    /** The peer commits to and reveals what it did before. */
    private static Links replaying(View<byte[]> earlier) {
        return new Mirror(
                earlier.id(),
                (peer, sent) -> sent.topic() == Step.ECHO
                        ? sent
                        : new Message(
                                sent.topic(), earlier.bodies(peer, sent.topic()).get(0)));
    }

    private static byte[] toss(Links links, byte[] run) {
        return CoinToss.run(new MessageRounds(links, TWO), run);
    }
}
