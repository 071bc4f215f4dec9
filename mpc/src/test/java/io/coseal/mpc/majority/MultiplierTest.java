package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Wiretap;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "active security": a wrong gate on the real engine is caught before anything else is opened. */
class MultiplierTest {
    /** A full log among three or five. */
    private static final int FULL = 1 << 15;

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7, 9})
    void gatesAreRightWhateverTheSet(int size) {
        Simulation.onEngines(NodeSet.upTo(size), engine -> {
            Bits x = engine.randomBits(700);
            Bits y = engine.randomBits(700);
            Bits product = new SharedGates(engine).and(x, y);
            assertThat(engine.open(Opening.CHECK, product))
                    .isEqualTo(WordArrays.and(engine.open(Opening.CHECK, x), engine.open(Opening.CHECK, y)));
            return null;
        });
    }

    /** In the first and the last word of a full log, and of the rest that follows it. */
    @ParameterizedTest
    @CsvSource({"3, 0", "3, 32767", "3, 32768", "3, 33767", "5, 511", "5, 33767", "7, 21823", "9, 33000"})
    void aWrongGateAnywhereIsCaught(int size, int word) {
        assertCaught(withWrongGate(size, word, FULL + 1000, Engine::settle));
    }

    static Stream<Named<Consumer<Engine>>> uses() {
        return Stream.of(
                Named.of("bits", engine -> engine.open(Opening.VERDICT, engine.randomBits(1))),
                Named.of("values", engine -> engine.open(Opening.VERDICT, engine.randomShares(1))),
                Named.of("triples", engine -> engine.triples(1)));
    }

    @ParameterizedTest
    @MethodSource("uses")
    void nothingIsOpenedAndNoTripleIsGivenOutAfterAWrongGate(Consumer<Engine> use) {
        List<Outcome<Object>> outcomes = withWrongGate(3, 0, 1, use);

        assertCaught(outcomes);
        assertThat(outcomes).noneMatch(outcome -> outcome.hasSent(Opening.VERDICT));
    }

    @Test
    void aFailedCheckDoesNotPassTheSecondTime() {
        assertThat(withWrongGate(3, 0, 1, engine -> {
                    assertThatThrownBy(engine::settle).isInstanceOf(CheatingException.class);
                    engine.settle();
                }))
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a check of gates has failed"));
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 9})
    void noGateBuildsOnWhatKingsAnnouncedBeforeThatIsChecked(int size) {
        NodeSet members = NodeSet.upTo(size);
        Outcome<Bits> outcome = Simulation.withCheater(members, 0, Wiretap.Tamper.NONE, links -> {
                    Engine engine = MajorityEngine.start(links, members, Simulation.TASK);
                    return new SharedGates(engine).and(engine.constant(new long[1]), engine.constant(new long[1]));
                })
                .get(0);

        assertThat(outcome.sent().stream().map(Wiretap.Sent::topic))
                .containsSubsequence(Step.PRODUCTS, Opening.CHECK, Opening.MASKED)
                .endsWith(Opening.MASKED);
    }

    /** A circuit may change or wipe its wires as soon as it has the product. */
    @Test
    void theLogIsACopy() {
        Simulation.onEngines(NodeSet.upTo(3), engine -> {
            Bits x = engine.randomBits(5);
            Bits product = engine.multiply(x, x).orElseThrow();
            engine.addConstant(product, WordArrays.filled(5, 1));
            x.wipe();
            assertThatCode(engine::settle).doesNotThrowAnyException();
            return null;
        });
    }

    /** Node 2 flips a bit of its own part before it is shared, so every sharing stays consistent. */
    private static List<Outcome<Object>> withWrongGate(int size, int word, int words, Consumer<Engine> use) {
        NodeSet members = NodeSet.upTo(size);
        return Simulation.withCheater(members, 0, Wiretap.Tamper.NONE, links -> {
            Engine engine = MajorityEngine.start(links, members, Simulation.TASK);
            Multiplier multiplier = Internals.read(engine, "multiplier");
            BitSharing honest = Internals.read(multiplier, "sharing");
            if (links.self() == 2) {
                Internals.write(multiplier, "sharing", flipping(honest, word));
            }
            multiplier.and(engine.randomBits(words), engine.randomBits(words));
            Internals.write(multiplier, "sharing", honest);
            use.accept(engine);
            return true;
        });
    }

    private static Object flipping(BitSharing honest, int word) {
        return Proxy.newProxyInstance(
                BitSharing.class.getClassLoader(), new Class<?>[] {BitSharing.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("reshare")) {
                        ((long[]) arguments[0])[word] ^= 1;
                    }
                    return method.invoke(honest, arguments);
                });
    }

    private static void assertCaught(List<Outcome<Object>> outcomes) {
        assertThat(outcomes)
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a product of shared bits is wrong"));
    }
}
