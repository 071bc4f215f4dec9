package io.coseal.mpc.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessageRoundsTest {
    private static final NodeSet THREE = NodeSet.upTo(3);

    @ParameterizedTest
    @CsvSource({"ECHO, 4", "SEEDS, 3", "SEEDS, 5"})
    void aMessageOfAnotherTopicOrLengthIsCheating(Step topic, int length) {
        MessageRounds rounds =
                new MessageRounds(new Mirror(1, (peer, sent) -> new Message(topic, new byte[length])), THREE);

        assertThatThrownBy(() -> rounds.exchange(Step.SEEDS, new byte[4]))
                .isInstanceOf(CheatingException.class)
                .hasMessageContaining("in place of 4 bytes of SEEDS");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void oneDissenterStopsAnAgreementAndAnEcho(int dissenter) {
        MessageRounds rounds = new MessageRounds(
                new Mirror(2, (peer, sent) -> peer == dissenter ? Wiretap.flip(sent, 255) : sent), THREE);

        assertThatThrownBy(() -> rounds.agree("it", LabelledHash.of("task")))
                .isInstanceOf(DisagreementException.class)
                .hasMessageContaining("2 and " + dissenter);
        assertThatThrownBy(() -> rounds.echo("it", LabelledHash.of("heard")))
                .isInstanceOf(CheatingException.class)
                .hasMessageContaining("2 and " + dissenter);
    }

    @Test
    void aPeerAtAnotherStepDisagreesAndIsNotAccused() {
        MessageRounds rounds =
                new MessageRounds(new Mirror(1, (peer, sent) -> new Message(Step.ECHO, sent.body())), THREE);

        assertThatThrownBy(() -> rounds.agree("it", LabelledHash.of("task"))).isInstanceOf(DisagreementException.class);
    }

    @Test
    void anAgreementCoversWhoTakesPart() {
        Mirror links = new Mirror(1);
        new MessageRounds(links, NodeSet.of(1, 2)).agree("it", LabelledHash.of("task"));
        new MessageRounds(links, NodeSet.of(1, 3)).agree("it", LabelledHash.of("task"));

        assertThat(links.sent(Step.AGREEMENT).get(0))
                .isNotEqualTo(links.sent(Step.AGREEMENT).get(1));
    }

    @Test
    void aBindingCoversItsPurposeAndEveryKindOfField() {
        assertThat(Stream.of(
                                LabelledHash.of("p"),
                                LabelledHash.of("q"),
                                LabelledHash.of("p").with(1),
                                LabelledHash.of("p").with(1L << 32 | 1),
                                LabelledHash.of("p").with(NodeSet.of(1, 2)).with(NodeSet.of(3)),
                                LabelledHash.of("p").with(NodeSet.of(1)).with(NodeSet.of(2, 3)))
                        .map(binding -> Bytes.of(binding.digest())))
                .doesNotHaveDuplicates();
    }

    /** A share at the point 0 would be the secret. */
    @Test
    void noMemberHasTheIdZeroAndNoOutsiderTakesPart() {
        assertThatThrownBy(() -> NodeSet.of(2, 0)).hasMessage("node ids start at 1");
        assertThatThrownBy(() -> new MessageRounds(new Mirror(4), THREE)).hasMessage("node 4 is not one of 1, 2, 3");
    }

    @Test
    void aWaitEndsWithItsPatienceOrAnInterrupt() {
        Links links = InMemoryLinks.connect(THREE, new ProviderDealer()::serve, Duration.ZERO)
                .get(0);

        assertThatThrownBy(() -> links.receive(2, Duration.ZERO))
                .isInstanceOf(PeerLostException.class)
                .hasMessage("node 2 is silent");
        Thread.currentThread().interrupt();
        Throwable interrupted = catchThrowable(() -> links.receive(2));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(interrupted).isInstanceOf(PeerLostException.class);
    }
}
