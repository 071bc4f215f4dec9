package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How triples and products are hidden while they are made, and checked afterwards. */
class MultiplicationTest {
    private static final Committee THREE = Coalition.majority(3);
    private static final Committee FIVE = Coalition.majority(5);

    /** The factors and their mask are all zero here, so a part is nothing but its share of zero. */
    @ParameterizedTest
    @ValueSource(ints = {3, 5, 9})
    void onlyTheSeedsOfHonestPairsAreNeededToHideAPartOfAProduct(int size) {
        Committee set = Coalition.majority(size);
        Coalition coalition = new Coalition(set, set.members().first(size / 2));
        // Node 1 hears from the last node, whatever the size.
        Supplier<List<byte[]>> parts = () -> View.of(set.members(), links -> {
                    Engine engine = coalition.engine(links);
                    RandomSharings zeros = repeating(engine, 0);
                    BitSharing sharing = Internals.read(engine, "sharing");
                    sharing.reshare(new long[64 * size], zeros::bits);
                    sharing.reshare(new long[64 * size], zeros::bits);
                    return productsFrom(zeros, engine).make(128);
                })
                .get(0)
                .bodies(size, Step.PRODUCT_SHARES);
        List<byte[]> first = parts.get();
        List<byte[]> second = parts.get();

        assertThat(first).hasSize(3);
        assertThat(first.get(0)).isNotEqualTo(first.get(1));
        for (int array = 0; array < 2; array++) {
            assertThat(Uniformity.ofWords(
                            WordArrays.xor(Packing.words(first.get(array)), Packing.words(second.get(array)))))
                    .isTrue();
        }
        assertThat(Uniformity.ofResidues(
                        Residues.plus(Packing.residues(first.get(2)), Field.Q - 1, Packing.residues(second.get(2)))))
                .isTrue();
    }

    @Test
    void aKingThatAnnouncesDifferentProductsIsCaughtBeforeTheCoin() {
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Step.PRODUCTS && to == 1 ? Wiretap.flip(message, 0) : message;

        assertThat(Simulation.withCheater(
                        FIVE.members(), 2, tamper, links -> start(links, FIVE).triples(1)))
                .allSatisfy(
                        outcome -> assertThat(outcome.failure()).hasMessageContaining("received different products"));
    }

    @Test
    void aPartModQThatDiffersBetweenPeersIsCaughtBeforeTheCoin() {
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Step.PRODUCT_SHARES && to == 1 ? Wiretap.shift(message, 0) : message;

        assertThat(Simulation.withCheater(
                        THREE.members(), 2, tamper, links -> start(links, THREE).products(1)))
                .allSatisfy(
                        outcome -> assertThat(outcome.failure()).hasMessageContaining("received different products"));
    }

    /** Two are kept, and six sacrificed. All see the same wrong sum, so the echo passes. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void anErrorInAnyOneKeptOrSacrificedProductIsCaught(int wrong) {
        List<Outcome<FieldTriples>> outcomes =
                Simulation.withCheater(THREE.members(), 0, Wiretap.Tamper.NONE, links -> {
                    Links misled = View.hearing(
                            links,
                            (from, message) -> message.topic() == Step.PRODUCT_SHARES && from == links.self() % 3 + 1
                                    ? Wiretap.shift(message, wrong)
                                    : message);
                    return start(misled, THREE).products(2);
                });

        assertThat(outcomes)
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a product mod q is wrong"));
        assertThat(topicsFrom(outcomes.get(0), Opening.COIN))
                .containsExactly(Opening.COIN, Opening.SACRIFICE, Opening.CHECK);
    }

    /** With every factor 1, what is opened is each coefficient less 1. */
    @Test
    void eachSacrificedProductHasAFreshCoefficient() {
        int[] opened = Simulation.onEngines(THREE, plain -> {
                    RecordingEngine engine = new RecordingEngine(plain);
                    FieldTripleFactory factory = productsFrom(repeating(plain, 1), plain);
                    factory.make(64);
                    factory.make(64);
                    return engine.only(Opening.SACRIFICE).stream()
                            .flatMapToInt(each -> Arrays.stream(each.residues()))
                            .toArray();
                })
                .get(0);

        assertThat(opened).hasSize(2 * 3 * 64);
        assertThat(Uniformity.repeats(Uniformity.fingerprints(opened))).isZero();
    }

    private static Engine start(Links links, Committee set) {
        return MajorityEngine.start(links, set.members(), Simulation.TASK);
    }

    private static Stream<Topic> topicsFrom(Outcome<?> outcome, Topic first) {
        return outcome.sent().stream()
                .map(Wiretap.Sent::topic)
                .dropWhile(topic -> topic != first)
                .distinct();
    }

    /** The engine's own factory, on other factors. */
    private static FieldTripleFactory productsFrom(RandomSharings random, Engine engine) {
        FieldTripleFactory factory = Internals.read(engine, "productFactory");
        Internals.write(factory, "random", random);
        return factory;
    }

    private static RandomSharings repeating(Engine engine, int value) {
        return new RandomSharings() {
            @Override
            public Shares residues(int count) {
                return engine.constant(Residues.filled(count, value));
            }

            @Override
            public Bits bits(int words) {
                return engine.constant(WordArrays.filled(words, value));
            }

            @Override
            public Mask mask(int words) {
                throw new AssertionError("multiplication takes no mask");
            }

            @Override
            public void wipe() {}
        };
    }
}
