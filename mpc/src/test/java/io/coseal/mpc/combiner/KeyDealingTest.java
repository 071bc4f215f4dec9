package io.coseal.mpc.combiner;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.SharingCheck;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Helper;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes 1 to 3 move a key to nodes 4 to 6, through a combiner that may be faulty. */
class KeyDealingTest {
    private static final NodeSet DEALERS = Signers.COMMITTEE.members();
    private static final NodeSet HOLDERS = NodeSet.of(4, 5, 6);
    private static final CombinerTask.Deal ORDER = new CombinerTask.Deal(
            Bytes.EMPTY, Algorithm.ML_DSA_44, DEALERS.ids(), HOLDERS.ids(), 1, Signers.KEY.shareDigests());

    @ParameterizedTest
    @CsvSource({
        "1, ANNOUNCEMENT, announced another public key",
        "4, ANNOUNCEMENT, received different announcements",
        "1, ECHO, received different announcements",
        "4, DEAL, does not match its digest"
    })
    void aNodeThatIsToldSomethingElseRefusesTheNewEpoch(int victim, Step step, String complaint) {
        assertThat(move((id, message) -> id == victim && message.topic() == step
                                ? step == Step.DEAL ? Wiretap.shift(message, 0) : Wiretap.flip(message, 0)
                                : message)
                        .get(victim - 1))
                .hasValueSatisfying(failure -> assertThat(failure).hasMessageContaining(complaint));
    }

    /** A dealer's share counts only towards the old secret, and the last holder's only towards the degree. */
    @ParameterizedTest
    @ValueSource(ints = {1, 6})
    void oneWrongShareOfAPadIsCaughtByEveryHolder(int victim) {
        assertThat(move((id, message) -> id == victim && isPads(message) ? Wiretap.shift(message, 2) : message)
                        .subList(3, 6))
                .allSatisfy(failure -> assertThat(failure.orElseThrow()).hasMessageContaining("one polynomial"));
    }

    @Test
    void thePadsAreFreshAndTheToleratedNodesSharesDoNotGiveThem() {
        assertThat(Stream.generate(KeyDealingTest::dealtPads)
                        .limit(2)
                        .flatMap(shares -> Stream.of(DEALERS, DEALERS.first(2), HOLDERS.first(1))
                                .map(nodes -> Shamir.interpolate(
                                        nodes,
                                        nodes.ids().stream().map(shares::get).toList(),
                                        0)))
                        .map(Arrays::toString))
                .doesNotHaveDuplicates();
    }

    /** Otherwise the first dealer could have the others' shares held against a key of its choice. */
    @Test
    void dealersThatAnnounceDifferentKeysDisagreeAndNoneIsNamed() {
        Wiretap.Tamper otherKey =
                (index, to, message) -> message.topic() == Step.ANNOUNCEMENT ? Wiretap.flip(message, 0) : message;

        assertThat(moveOver(links -> links.self() == 1 ? new Wiretap(links, otherKey) : links)
                        .get(1)
                        .orElseThrow())
                .isInstanceOf(DisagreementException.class)
                .hasMessageContaining("disagree on the public key");
    }

    private static Map<Integer, int[]> dealtPads() {
        Map<Integer, int[]> shares = new ConcurrentSkipListMap<>();
        assertThat(move((id, message) -> {
                    if (isPads(message)) {
                        shares.put(id, Packing.residues(message.body()));
                    }
                    return message;
                }))
                .allMatch(Optional::isEmpty);
        return shares;
    }

    private static boolean isPads(Message message) {
        return message.topic() == Step.DEAL && message.body().length == SharingCheck.PADS * Packing.RESIDUE_BYTES;
    }

    /**
     * Gives each node's failure.
     *
     * @param heard what a node gets in place of a message from the combiner
     */
    private static List<Optional<RuntimeException>> move(BiFunction<Integer, Message, Message> heard) {
        return moveOver(links -> View.hearing(
                links, (from, message) -> from == Helper.COMBINER.id() ? heard.apply(links.self(), message) : message));
    }

    private static List<Optional<RuntimeException>> moveOver(UnaryOperator<Links> tap) {
        try (PartyThreads parties = new PartyThreads(ORDER.nodes(), true)) {
            return parties.run(i -> {
                Run run = parties.runs().get(i);
                Links links = tap.apply(run.lane(Run.SIGNING));
                try {
                    KeyDealing.join(
                            links, ORDER, Signers.KEY.shares().stream().skip(i).findFirst());
                    return Optional.empty();
                } catch (RuntimeException e) {
                    run.close();
                    return Optional.of(e);
                }
            });
        }
    }
}
