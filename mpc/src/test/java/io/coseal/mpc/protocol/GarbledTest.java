package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.ParameterSet;
import io.coseal.core.SingleSigner;
import io.coseal.core.WholeKey;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.provider.ProviderSession;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.ThresholdGroup;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeySpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GarbledTest {
    private static final WholeKey KEY = WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]);

    /** Its first attempt is accepted, so a run has one batch. */
    private static final byte[] ACCEPTED = muWith(0);

    private static final byte[] REJECTED = muWith(1);

    @Test
    void twoServersReproduceANistSignatureOfEachParameterSet() {
        assertThat(StrictTest.sample().filter(test -> test.group().endsWith("external hedged")))
                .hasSize(3)
                .allMatch(test -> test.isMetBy(sign(2, test.key(), test.mu(), test.rnd(), 1)));
    }

    @Test
    @Tag("slow")
    void twoToFiveServersReproduceTheSampleOfNistsSignatures() {
        AtomicInteger turn = new AtomicInteger();
        assertThat(StrictTest.sample())
                .hasSize(33)
                .allMatch(test ->
                        test.isMetBy(sign(2 + turn.getAndIncrement() % 4, test.key(), test.mu(), test.rnd(), 2)));
    }

    @ParameterizedTest
    @CsvSource({"2, 4", "3, 1", "4, 2", "5, 1"})
    void anyNumberOfServersGivesOneSignersBytes(int servers, int width) {
        assertThat(sign(servers, KEY, REJECTED, new byte[32], width))
                .isEqualTo(new SingleSigner(KEY).sign(REJECTED, new byte[32], reason -> {}));
    }

    /** Whether the attempt would have passed makes no difference, and nor does the bit that the label stands for. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aWrongLabelAbortsWhateverTheSecrets(int stage) {
        for (byte[] mu : List.of(ACCEPTED, REJECTED)) {
            AtomicInteger count = new AtomicInteger();
            assertAborts(
                    1,
                    mu,
                    (index, to, message) -> message.topic() == Step.LABELS && count.getAndIncrement() == stage
                            ? Wiretap.flip(message, mu == ACCEPTED ? 0 : message.body().length * 4)
                            : message,
                    stages -> stages);
        }
    }

    /** Both parties then hold the labels of a flipped input, and the circuit's outputs have good MACs. */
    @Test
    void aWrongMaskShareAbortsBeforeAnyVerdictIsSent() {
        for (byte[] mu : List.of(ACCEPTED, REJECTED)) {
            List<Simulation.Outcome<byte[]>> outcomes =
                    assertAborts(2, mu, Wiretap.Tamper.NONE, stages -> (stage, inputs) -> {
                        inputs.get(0).planes()[0][0] ^= stage == StrictStage.VERDICT ? 1 : 0;
                        return stages.run(stage, inputs);
                    });
            assertThat(outcomes.get(0).hasSent(Opening.VERDICT)).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource(StrictStage.class)
    void aFalseOutputFromTheEvaluatorAborts(StrictStage spoiled) {
        for (byte[] mu : List.of(ACCEPTED, REJECTED)) {
            assertAborts(2, mu, Wiretap.Tamper.NONE, stages -> (stage, inputs) -> {
                List<Bits> outputs = stages.run(stage, inputs);
                outputs.get(0).planes()[0][0] ^= stage == spoiled ? 1 : 0;
                return outputs;
            });
        }
    }

    @Test
    void aGroupHasOneSequenceOfCircuitsAndEachGetsFreshLabels() {
        NodeSet two = NodeSet.upTo(2);
        BatchShape shape = new BatchShape(ParameterSet.ML_DSA_44, 1);
        Set<Bytes> labels = ConcurrentHashMap.newKeySet();
        Wiretap.Tamper collect = (index, to, message) -> {
            assertThat(message.topic() != Step.LABELS || labels.add(Bytes.of(Arrays.copyOf(message.body(), 32))))
                    .isTrue();
            return message;
        };
        assertThat(Simulation.withCheater(two, 1, collect, links -> {
                    ThresholdGroup group = ThresholdGroup.agree(links, two, Simulation.TASK, ProviderSession::open);
                    try (Engine engine = group.engine(links, "only")) {
                        StageEvaluator stages = group.garbled(engine, links, shape);
                        assertThatThrownBy(() -> group.garbled(engine, links, shape))
                                .hasMessageContaining("once");
                        for (StrictStage stage : List.of(
                                StrictStage.NONCE,
                                StrictStage.CHALLENGE,
                                StrictStage.VERDICT,
                                StrictStage.NONCE,
                                StrictStage.NONCE)) {
                            stages.run(
                                    stage,
                                    stage.inputWords(shape).stream()
                                            .map(words -> engine.constant(new long[words]))
                                            .toList());
                        }
                        return true;
                    }
                }))
                .anyMatch(outcome -> outcome.failure().getMessage().contains("in their order"))
                .allMatch(outcome -> outcome.result() == null);
        assertThat(labels).hasSize(4);
    }

    @Test
    void anAcceptedBatchTakesAtMost23Rounds() {
        Committee set = Simulation.allOf(NodeSet.upTo(3));
        List<KeyShare> shares = KeyCreation.deal(KEY, set);
        GroupPlan plan = new GroupPlan(
                set,
                KeySpec.SigningMode.STRICT,
                false,
                Simulation.TASK,
                new GroupTuning(Duration.ofMillis(20), Optional.empty(), Optional.of(1)));
        try (PartyThreads parties = new PartyThreads(set.members())) {
            List<SigningProtocol<?>> works =
                    parties.run(i -> EngineSigning.start(parties.runs().get(i), plan, shares.get(i)));
            LongSupplier rounds = () -> parties.runs().stream()
                    .mapToLong(run -> run.lane(Run.SIGNING).rounds())
                    .max()
                    .orElseThrow();
            long before = rounds.getAsLong();
            parties.run(i -> new OneTimeSigner(works.get(i)).sign(ACCEPTED, true, () -> {}));
            assertThat(rounds.getAsLong() - before).isBetween(15L, 23L);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, , , false", "40, , , true", "0, GARBLED, , true", "40, SHARED, , false", "0, GARBLED, SHARED, false"
    })
    void theSlowestLinkChoosesUnlessAnOperatorHas(
            int millis, EvaluationMode first, EvaluationMode second, boolean garbled) {
        Committee set = Simulation.allOf(NodeSet.upTo(2));
        assertThat(Simulation.honest(set.members(), links -> {
                    GroupTuning own = new GroupTuning(
                            Duration.ofMillis(links.self() == 1 ? 0 : millis),
                            Optional.ofNullable(links.self() == 1 ? first : second),
                            Optional.empty());
                    return new GroupPlan(set, KeySpec.SigningMode.STRICT, false, Simulation.TASK, own)
                            .settledWith(new MessageRounds(links, set.members()))
                            .isGarbled();
                }))
                .containsOnly(garbled);
    }

    private static List<Simulation.Outcome<byte[]>> assertAborts(
            int cheater, byte[] mu, Wiretap.Tamper tamper, UnaryOperator<StageEvaluator> spoil) {
        Committee set = Simulation.allOf(NodeSet.upTo(2));
        List<KeyShare> shares = KeyCreation.deal(KEY, set);
        List<Simulation.Outcome<byte[]>> outcomes = Simulation.withCheater(
                set.members(),
                cheater,
                tamper,
                links -> sign(
                        links,
                        set,
                        shares,
                        mu,
                        new byte[32],
                        1,
                        links.self() == cheater ? spoil : UnaryOperator.identity()));
        Simulation.Outcome<byte[]> honest = outcomes.get(2 - cheater);
        assertThat(honest.failure()).hasMessage("a MAC check failed");
        assertThat(honest.hasSent(Opening.RESPONSE)).isFalse();
        return outcomes;
    }

    private static byte[] sign(int servers, WholeKey key, byte[] mu, byte[] rnd, int width) {
        Committee set = Simulation.allOf(NodeSet.upTo(servers));
        List<KeyShare> shares = KeyCreation.deal(key, set);
        return Simulation.honest(set.members(), links -> sign(links, set, shares, mu, rnd, width, stages -> stages))
                .get(0);
    }

    private static byte[] sign(
            Links links,
            Committee set,
            List<KeyShare> shares,
            byte[] mu,
            byte[] rnd,
            int width,
            UnaryOperator<StageEvaluator> spoil) {
        ThresholdGroup group = ThresholdGroup.agree(links, set.members(), Simulation.TASK, ProviderSession::open);
        KeyShare share = shares.get(links.self() - 1);
        try (Engine engine = group.engine(links, "only")) {
            StageEvaluator stages = spoil.apply(group.garbled(
                    engine, links, new BatchShape(share.publicKey().params(), width)));
            StrictSigning signing = new StrictSigning(
                    new SignatureRelease(engine, new MessageRounds(links, set.members()), false),
                    engine,
                    Simulation.TASK,
                    share.loadInto(engine),
                    Optional.of(stages));
            AtomicLong serial = new AtomicLong();
            return signing.sign(
                    mu,
                    "test",
                    StrictTest.shared(engine, rnd),
                    () -> signing.prepare(engine, serial.getAndIncrement(), 1, width)
                            .get(0),
                    () -> {});
        }
    }

    private static byte[] muWith(int rejections) {
        return IntStream.range(0, 256)
                .mapToObj(i -> Arrays.copyOf(new byte[] {(byte) i}, 64))
                .filter(mu -> StrictTest.rejections(mu) == rejections)
                .findFirst()
                .orElseThrow();
    }
}
