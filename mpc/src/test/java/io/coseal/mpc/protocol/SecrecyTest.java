package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.circuit.BitsToField;
import io.coseal.mpc.circuit.NormCheck;
import io.coseal.mpc.circuit.RejectionCheck;
import io.coseal.mpc.circuit.RemainderToBits;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.RecordingEngine.Opened;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Span;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Invariants "listed openings" and "exact distributions", from the side of as many nodes as a set tolerates. Their seeds and the secrets are the same in two
 * runs, so what is opened under a mask must differ by what they cannot know. An opening shows them nothing more than
 * its value: with their own shares, that fixes every other share.
 *
 * <p>A provider draws all seeds and values from one fresh secret, so there the nodes' seeds cannot be held fixed.
 * DealerTest shows that what is dealt comes from that secret, which no node gets.
 */
class SecrecyTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final FullPublicKey KEY =
            WholeKey.fromSeed(PARAMS, new byte[32]).publicKey();
    private static final Set<Opening> HIDDEN = Set.of(Opening.MASKED, Opening.COIN, Opening.SACRIFICE);
    private static final int COUNT = 512;
    private static final int WORDS = COUNT / 64;

    /** A secret that the test has opened, and one party's planes of it. */
    private record Held(int prime, int[] secret, List<int[]> planes) {}

    private record Seen(Map<String, List<Opened>> openings, Map<String, Held> held) {}

    static Stream<Coalition> coalitions() {
        Committee threshold = Simulation.allOf(NodeSet.upTo(3));
        return Stream.of(
                new Coalition(Coalition.majority(3), NodeSet.of(1)),
                new Coalition(Coalition.majority(3), NodeSet.of(3)),
                new Coalition(Coalition.majority(5), NodeSet.of(1, 2)),
                new Coalition(Coalition.majority(5), NodeSet.of(4, 5)),
                new Coalition(Coalition.majority(7), NodeSet.upTo(3)),
                new Coalition(Coalition.majority(9), NodeSet.upTo(4)),
                new Coalition(threshold, NodeSet.of(1, 2)),
                new Coalition(threshold, NodeSet.of(2, 3)));
    }

    @ParameterizedTest
    @MethodSource("coalitions")
    void whatIsOpenedUnderAMaskIsUniformAndTheirSharesGiveNoSecret(Coalition coalition) {
        List<Seen> first = run(coalition);
        Seen second = run(coalition).get(0);

        first.get(0).openings.forEach((step, opened) -> assertFresh(step, opened, second.openings.get(step)));
        first.get(0).held.forEach((name, held) -> {
            List<int[]> known = new ArrayList<>(List.of(Residues.filled(COUNT, 1)));
            coalition
                    .members()
                    .forEach(id -> known.addAll(first.get(id - 1).held.get(name).planes));
            assertThat(Span.contains(known, held.secret, held.prime))
                    .as("their shares give %s", name)
                    .isFalse();
        });
    }

    /** Here no share fixes the others, so it is the messages themselves that must be uniform. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void onTheThresholdEngineTheHonestNodesOwnMessagesAreUniform(int honest) {
        Committee set = Simulation.allOf(NodeSet.upTo(3));
        Coalition coalition = new Coalition(set, set.members().without(honest));
        Supplier<List<byte[]>> heard = () -> View.of(set.members(), links -> {
                    Engine engine = coalition.engine(links);
                    Bits zeros = engine.constant(new long[64]);
                    return List.of(
                            new SharedGates(engine).and(zeros, zeros),
                            engine.load(new int[COUNT]),
                            engine.summandsOf(zeros(engine, COUNT)));
                })
                .get(1)
                .bodies(honest, Opening.MASKED);
        List<byte[]> first = heard.get();
        List<byte[]> second = heard.get();

        assertThat(first).hasSize(3);
        assertThat(Uniformity.ofWords(WordArrays.xor(Packing.words(first.get(0)), Packing.words(second.get(0)))))
                .isTrue();
        for (int i = 1; i < 3; i++) {
            assertThat(Uniformity.ofResidues(Residues.plus(
                            Packing.residues(first.get(i)), Field.Q - 1, Packing.residues(second.get(i)))))
                    .isTrue();
        }
    }

    /** Every way in which the protocols open something under a mask, on secrets that are all zero. */
    private static Map<String, Runnable> steps(Engine engine) {
        SharedGates gates = new SharedGates(engine);
        IntFunction<SharedInts> integers = width -> gates.constant(new int[COUNT], width);
        Map<String, Runnable> steps = new LinkedHashMap<>();
        steps.put("random values", () -> engine.open(Opening.MASKED, engine.randomShares(COUNT)));
        steps.put("random bits", () -> engine.open(Opening.MASKED, engine.randomBits(64)));
        steps.put("coins", () -> IntStream.range(0, 8).forEach(i -> engine.coin()));
        steps.put("AND", () -> {
            gates.and(engine.constant(new long[64]), engine.constant(new long[64]));
            engine.settle();
        });
        steps.put(
                "AND on a triple",
                () -> new SharedGates(engine, PreprocessingPool.of(engine.triples(64)))
                        .and(engine.constant(new long[64]), engine.constant(new long[64])));
        steps.put(
                "products", () -> engine.products(COUNT).multiply(engine, zeros(engine, COUNT), zeros(engine, COUNT)));
        steps.put(
                "A·y",
                () -> Presignatures.scaledCommitment(
                        gates, KEY, zeros(engine, 1024), gates.constant(new int[1024], 3)));
        steps.put("to bits", () -> ShareConversions.toBits(gates, zeros(engine, COUNT), Field.BITS));
        steps.put("to the field", () -> ShareConversions.toField(gates, integers.apply(4)));
        steps.put("lifted bits", () -> BitsToField.prepare(gates, COUNT, 1).toField(gates, integers.apply(1)));
        steps.put("lifted integers", () -> BitsToField.prepare(gates, COUNT, 4).toField(gates, integers.apply(4)));
        steps.put(
                "remainders",
                () -> engine.open(
                        Opening.MASKED, RemainderToBits.prepare(gates, COUNT, 2).masked(zeros(engine, COUNT))));
        steps.put(
                "norm check",
                () -> NormCheck.prepare(gates, 1, COUNT).allBelow(engine, zeros(engine, COUNT), new int[] {1}));
        steps.put(
                "c·s",
                () -> RejectionCheck.prepare(
                                gates,
                                PARAMS,
                                1,
                                gates.constant(new int[1024], PARAMS.maskBits()),
                                gates.constant(new int[1024], Field.BITS + 1))
                        .passes(engine, zeros(engine, 2048)));
        return steps;
    }

    private static List<Seen> run(Coalition coalition) {
        return Simulation.honest(coalition.set().members(), links -> {
            RecordingEngine engine = new RecordingEngine(coalition.engine(links));
            Map<String, List<Opened>> openings = new LinkedHashMap<>();
            steps(engine).forEach((name, step) -> {
                step.run();
                openings.put(
                        name,
                        engine.transcript().stream()
                                .filter(opened -> HIDDEN.contains(opened.kind()))
                                .map(SecrecyTest::thinned)
                                .toList());
                engine.transcript().clear();
            });
            return new Seen(openings, held(engine));
        });
    }

    private static Map<String, Held> held(Engine engine) {
        Function<Bits, Held> ofBits = bits -> new Held(
                2,
                WordArrays.unslice(new long[][] {engine.open(Opening.CHECK, bits)}),
                Arrays.stream(bits.planes())
                        .map(plane -> WordArrays.unslice(new long[][] {plane}))
                        .toList());
        Function<Shares, Held> ofValues =
                shares -> new Held(Field.Q, engine.open(Opening.CHECK, shares), List.of(shares.planes()));
        Triples triples = engine.triples(WORDS);
        FieldTriples products = engine.products(COUNT);
        return Map.of(
                "random bits", ofBits.apply(engine.randomBits(WORDS)),
                "a triple's a", ofBits.apply(triples.a()),
                "a triple's b", ofBits.apply(triples.b()),
                "a triple's c", ofBits.apply(triples.c()),
                "random values", ofValues.apply(engine.randomShares(COUNT)),
                "a product's a", ofValues.apply(products.a()),
                "a product's b", ofValues.apply(products.b()),
                "a product's c", ofValues.apply(products.c()),
                "a mask", ofValues.apply(engine.mask(WORDS).value()));
    }

    /** Some words from all along a long opening, so that chance repeats stay out of reach. */
    private static Opened thinned(Opened opened) {
        int stride = opened.words().length / 64 + 1;
        return new Opened(
                opened.kind(),
                IntStream.range(0, opened.words().length)
                        .filter(i -> i % stride == 0)
                        .mapToLong(i -> opened.words()[i])
                        .toArray(),
                opened.residues());
    }

    private static void assertFresh(String step, List<Opened> first, List<Opened> second) {
        List<long[]> words = Stream.of(first, second)
                .map(run -> run.stream()
                        .flatMapToLong(each -> Arrays.stream(each.words()))
                        .toArray())
                .toList();
        List<int[]> residues = Stream.of(first, second)
                .map(run -> run.stream()
                        .flatMapToInt(each -> Arrays.stream(each.residues()))
                        .toArray())
                .toList();

        assertThat(first).as(step).isNotEmpty().hasSameSizeAs(second);
        assertThat(Uniformity.repeats(LongStream.concat(
                        words.stream().flatMapToLong(Arrays::stream),
                        residues.stream().flatMapToLong(Uniformity::fingerprints))))
                .as("repeats in %s", step)
                .isZero();
        assertThat(words.get(0).length < 32 || Uniformity.ofWords(WordArrays.xor(words.get(0), words.get(1))))
                .as("bits of %s", step)
                .isTrue();
        assertThat(residues.get(0).length == 0
                        || Uniformity.ofResidues(Residues.plus(residues.get(0), Field.Q - 1, residues.get(1))))
                .as("values of %s", step)
                .isTrue();
    }

    private static Shares zeros(Engine engine, int count) {
        return engine.constant(new int[count]);
    }
}
