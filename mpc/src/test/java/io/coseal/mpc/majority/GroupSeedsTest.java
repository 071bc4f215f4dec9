package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupSeedsTest {
    /**
     * Works every seed out from the wire. Each holder's part goes to the other holders alone, so t nodes lack all the
     * parts of a seed that they do not hold, and cannot choose one that they share with an honest node.
     */
    @ParameterizedTest
    @CsvSource({"3, 3", "5, 20", "7, 56", "9, 36"})
    void aSeedHashesAFreshPartFromEachHolderThatNoOneElseSees(int size, int seeds) {
        NodeSet members = NodeSet.upTo(size);
        List<View<GroupSeeds>> views = agree(members);
        Map<NodeSet, Map<Integer, Bytes>> parts = parts(views);

        assertThat(parts)
                .hasSize(seeds + 1)
                .allSatisfy((holders, byAuthor) -> assertThat(byAuthor.keySet()).containsExactlyElementsOf(holders));
        assertThat(Stream.of(parts, parts(agree(members)))
                        .flatMap(run -> run.values().stream())
                        .flatMap(byAuthor -> byAuthor.values().stream()))
                .doesNotHaveDuplicates();

        byte[] id = LabelledHash.of("group")
                .with(Simulation.TASK)
                .with(seed(members, parts.remove(members)))
                .digest();
        for (View<GroupSeeds> view : views) {
            Function<NodeSet, LabelledHash> lane = view.result().lane("a lane");
            assertThat(view.result().id()).isEqualTo(id);
            parts.forEach((holders, byAuthor) -> {
                if (holders.contains(view.id())) {
                    assertThat(lane.apply(holders).digest())
                            .isEqualTo(LabelledHash.of("stream")
                                    .with(id)
                                    .with("a lane")
                                    .with(seed(holders, byAuthor))
                                    .digest());
                }
            });
        }
    }

    /** Node 5 sends node 1 parts of their pair's seed, of three seeds of three, and of the identifier. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 4})
    void aPartThatDiffersBetweenHoldersIsCaughtBeforeAnySeedIsUsed(int part) {
        NodeSet five = NodeSet.upTo(5);
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Step.SEEDS && to == 1 ? Wiretap.flip(message, 256 * part) : message;

        assertThat(Simulation.withCheater(
                                five,
                                5,
                                tamper,
                                links -> GroupSeeds.agree(new MessageRounds(links, five), Simulation.TASK))
                        .get(0)
                        .failure())
                .isInstanceOf(CheatingException.class)
                .hasMessageContaining("different seeds");
    }

    @Test
    void aNodesOwnEchoDoesNotPassForItsPeers() {
        NodeSet three = NodeSet.upTo(3);

        assertThatThrownBy(() -> GroupSeeds.agree(new MessageRounds(new Mirror(1), three), Simulation.TASK))
                .hasMessageContaining("different seeds");
    }

    @Test
    void membersWithDifferentTasksSendNoPartOfASeed() {
        NodeSet three = NodeSet.upTo(3);

        assertThat(Simulation.withCheater(
                        three,
                        0,
                        Wiretap.Tamper.NONE,
                        links -> GroupSeeds.agree(new MessageRounds(links, three), new byte[links.self() / 3])))
                .allMatch(
                        outcome -> outcome.failure() instanceof DisagreementException && !outcome.hasSent(Step.SEEDS));
    }

    private static List<View<GroupSeeds>> agree(NodeSet members) {
        return View.of(members, links -> GroupSeeds.agree(new MessageRounds(links, members), Simulation.TASK));
    }

    /** Each 32 bytes that were sent, by who knows them and by their author. */
    private static Map<NodeSet, Map<Integer, Bytes>> parts(List<View<GroupSeeds>> views) {
        Map<NodeSet, Map<Integer, Bytes>> parts = new HashMap<>();
        for (int author = 1; author <= views.size(); author++) {
            Map<Bytes, NodeSet> knownTo = new HashMap<>();
            for (View<GroupSeeds> view : views) {
                for (byte[] body : view.bodies(author, Step.SEEDS)) {
                    for (int at = 0; at < body.length; at += LabelledHash.BYTES) {
                        knownTo.merge(
                                Bytes.of(Arrays.copyOfRange(body, at, at + LabelledHash.BYTES)),
                                NodeSet.of(author, view.id()),
                                NodeSet::union);
                    }
                }
            }
            for (Map.Entry<Bytes, NodeSet> part : knownTo.entrySet()) {
                parts.computeIfAbsent(part.getValue(), holders -> new TreeMap<>())
                        .put(author, part.getKey());
            }
        }
        return parts;
    }

    private static byte[] seed(NodeSet holders, Map<Integer, Bytes> parts) {
        LabelledHash seed = LabelledHash.of("seed").with(holders);
        parts.values().forEach(part -> seed.with(part.toArray()));
        return seed.digest();
    }
}
