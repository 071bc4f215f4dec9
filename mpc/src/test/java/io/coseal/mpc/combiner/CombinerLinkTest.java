package io.coseal.mpc.combiner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Mirror;
import io.coseal.wire.json.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a node makes of each thing that a combiner can send in place of a message. */
class CombinerLinkTest {
    @Test
    void aMessageOfAnotherTopicOrLengthIsCheating() {
        assertThat(List.of(new Message(Step.ECHO, new byte[1]), new Message(Step.WIDTH, new byte[2])))
                .allSatisfy(message -> assertThat(failureOn(message))
                        .isInstanceOf(CheatingException.class)
                        .hasMessage("the combiner sent a malformed message in place of its WIDTH"));
    }

    @Test
    void aRulingAccusesOnlyIfItFindsCheating() {
        assertThat(failureOn(new AbortVerdict(true, List.of(2), "node 2 lied")))
                .isInstanceOfSatisfying(
                        CheatingException.class, e -> assertThat(e.culprits()).containsExactly(2));
        assertThat(failureOn(new AbortVerdict(false, List.of(2), "they differ")))
                .isInstanceOf(DisagreementException.class);
    }

    @Test
    void aRulingThatIsTooLongOrMalformedNamesNoNode() {
        assertThat(List.of(
                        failureOn(new AbortVerdict(true, List.of(2), "x".repeat(8 << 10))),
                        failureOn(new AbortVerdict(true, List.of(0), "no such node")),
                        failureOn(new Message(Step.RULING, "[".getBytes(UTF_8)))))
                .allSatisfy(failure -> assertThat(failure)
                        .hasMessage("the combiner sent a malformed ruling")
                        .isInstanceOfSatisfying(
                                CheatingException.class,
                                e -> assertThat(e.culprits()).isEmpty()));
    }

    private static Throwable failureOn(AbortVerdict ruling) {
        return failureOn(new Message(Step.RULING, Json.bytes(ruling)));
    }

    private static Throwable failureOn(Message answer) {
        CombinerLink combiner = new CombinerLink(new Mirror(1, (peer, sent) -> answer));
        combiner.send(Step.WIDTH, new byte[1]);
        return catchThrowable(() -> combiner.receive(Step.WIDTH, 1));
    }
}
