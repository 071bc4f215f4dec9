package io.coseal.mpc.ot;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.ThresholdGroup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Runs code on a fresh lane at every member. The base transfers are slow, so each set of members makes them once. */
final class Transfers {
    static final NodeSet TWO = NodeSet.of(2, 5);
    static final NodeSet THREE = NodeSet.of(1, 2, 5);
    static final int CHEATER = 5;

    private static final Map<NodeSet, List<OtSession>> SESSIONS = new ConcurrentHashMap<>();

    private Transfers() {}

    record Party(Engine engine, OtLane lane) {
        boolean cheats() {
            return lane.rounds().self() == CHEATER;
        }
    }

    static List<OtSession> sessions(NodeSet members) {
        return SESSIONS.computeIfAbsent(
                members,
                any -> Simulation.honest(
                        members, links -> OtSession.open(new MessageRounds(links, members), Simulation.TASK)));
    }

    static ThresholdGroup group(Links links, NodeSet members, List<OtSession> sessions) {
        return ThresholdGroup.agree(
                links, members, Simulation.TASK, (rounds, own, id) -> sessions.get(members.indexOf(own.self())));
    }

    static Party party(ThresholdGroup group, Links links, String lane) {
        Engine engine = group.engine(links, lane);
        return new Party(engine, Internals.read(engine, "source", "lane"));
    }

    static <T> List<T> honest(NodeSet members, Function<Party, T> step) {
        List<OtSession> sessions = sessions(members);
        return Simulation.honest(members, links -> step.apply(party(group(links, members, sessions), links, "test")));
    }

    /** What happened to the honest members. The cheater's messages are altered, and all are noted, only once the group stands. */
    static <T> List<Simulation.Outcome<T>> cheated(NodeSet members, Wiretap.Tamper tamper, Function<Party, T> step) {
        List<OtSession> sessions = sessions(members);
        Map<Integer, Wiretap> taps = new ConcurrentHashMap<>();
        return Simulation.withCheater(members, 0, Wiretap.Tamper.NONE, links -> {
                    taps.put(links.self(), new Wiretap(links, links.self() == CHEATER ? tamper : Wiretap.Tamper.NONE));
                    return step.apply(party(group(links, members, sessions), taps.get(links.self()), "test"));
                })
                .stream()
                .filter(outcome -> outcome.id() != CHEATER)
                .map(outcome -> new Simulation.Outcome<>(
                        outcome.id(),
                        outcome.result(),
                        outcome.failure(),
                        taps.get(outcome.id()).sent()))
                .toList();
    }

    static Wiretap.Tamper altering(Topic topic, UnaryOperator<Message> change) {
        return (index, to, message) -> message.topic() == topic ? change.apply(message) : message;
    }

    static <T> void assertCaught(List<Simulation.Outcome<T>> honest, String check) {
        assertThat(honest)
                .isNotEmpty()
                .allSatisfy(outcome -> assertThat(outcome.failure())
                        .isInstanceOf(CheatingException.class)
                        .hasMessageContaining(check));
    }
}
