package io.coseal.mpc.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.InMemoryLinks;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.ThresholdGroup;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThresholdGroupTest {
    private static final NodeSet TWO = NodeSet.upTo(2);
    private static final BatchShape SHAPE = new BatchShape(ParameterSet.ML_DSA_44, 1);

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void oneHonestMemberMakesTheIdentifierFresh(int honest) {
        Supplier<byte[]> id = () -> agree(served(
                        new Mirror(
                                honest,
                                (peer, sent) ->
                                        sent.topic() == Step.SEEDS ? new Message(Step.SEEDS, new byte[32]) : sent),
                        new ProviderDealer()::serve))
                .id();

        assertThat(id.get()).isNotEqualTo(id.get());
    }

    @ParameterizedTest
    @CsvSource({"AGREEMENT, 0, the key", "ECHO, 0, different identifiers", "AGREEMENT, 1, the provider's session"})
    void membersThatDifferOnTheTaskTheIdentifierOrTheTokenFormNoGroup(Step step, int occurrence, String complaint) {
        AtomicInteger count = new AtomicInteger();
        Links links = new Mirror(
                1,
                (peer, sent) ->
                        sent.topic() == step && count.getAndIncrement() == occurrence ? Wiretap.flip(sent, 0) : sent);

        assertThatThrownBy(() -> agree(served(links, new ProviderDealer()::serve)))
                .hasMessageContaining(complaint);
    }

    @Test
    void theAgreementsCoverTheTaskAndTheToken() {
        Mirror links = new Mirror(1);
        Stream.of(1, 2)
                .forEach(task -> ThresholdGroup.agree(
                        served(links, new ProviderDealer()::serve), TWO, new byte[task], ProviderSession::open));

        assertThat(links.sent(Step.AGREEMENT).stream().map(Bytes::of))
                .hasSize(4)
                .doesNotHaveDuplicates();
    }

    /** Invariant "exact distributions". This provider deals nothing but zeros. */
    @Test
    void everyDealtRandomValueGetsACoinFromTheIdentifierWhichTheProviderNeverHears() {
        List<ProviderRequest> heard = new CopyOnWriteArrayList<>();
        ProviderDealer zeros = new ProviderDealer() {
            @Override
            public byte[] answer(int member, byte[] request) {
                heard.add(Json.read(request, ProviderRequest.class));
                return super.answer(member, request);
            }

            @Override
            ChunkShare values(Prg stream, ChunkKind kind) {
                return new ChunkShare(new long[1][kind.words()], new int[1][kind.residues()]);
            }
        };

        Simulation.honest(TWO, plain -> {
            Links links = served(plain, zeros::serve);
            ThresholdGroup group = agree(links);
            Engine engine = group.engine(links, "a lane");
            Prg coin = new Prg(LabelledHash.of("nodes' coin").with(group.id()).with("a lane"));

            assertThat(engine.open(Opening.CHECK, engine.randomBits(4))).isEqualTo(coin.words(4));
            assertThat(engine.open(Opening.CHECK, engine.randomShares(8))).isEqualTo(coin.residues(8));
            assertThat(engine.open(
                            Opening.CHECK,
                            engine.randomIntegers(1, 2).orElseThrow().value()))
                    .isEqualTo(WordArrays.unslice(new long[][] {coin.words(1), coin.words(1)}));
            assertThat(((ProviderRequest.Join) heard.get(0)).session().name()).isNotEqualTo(Bytes.of(group.id()));
            return true;
        });
    }

    @Test
    void aLaneIsGivenOutOnceAndNothingAfterAWipe() {
        Links links = served(new Mirror(1), new ProviderDealer()::serve);
        ThresholdGroup group = agree(links);
        Engine engine = group.engine(links, "first");

        assertThatThrownBy(() -> group.engine(links, "first")).hasMessageContaining("taken");
        group.only(links);
        assertThatThrownBy(() -> group.engine(links, "second")).hasMessageContaining("taken");
        assertThatThrownBy(() -> group.garbled(engine, links, SHAPE)).hasMessageContaining("once");
    }

    @Test
    void aProviderThatIsAbsentOrRefusesIsLostAndAccusesNoOne() {
        assertThat(List.of(
                        new Mirror(1),
                        served(new Mirror(1), (member, request) -> CompletableFuture.completedFuture(new byte[0]))))
                .allSatisfy(links -> assertThatThrownBy(() -> agree(links))
                        .isInstanceOf(PeerLostException.class)
                        .hasMessageContaining("provider is down"));
    }

    @Test
    void aProviderThatHasForgottenTheGroupIsLost() {
        AtomicReference<ProviderDealer> dealer = new AtomicReference<>(new ProviderDealer());
        Links links = served(new Mirror(2), (member, request) -> dealer.get().serve(member, request));
        ThresholdGroup group = agree(links);
        Engine engine = group.engine(links, "only");
        assertThat(engine.isSupplied()).isTrue();

        dealer.set(new ProviderDealer());

        assertThat(engine.isSupplied()).isFalse();
        assertThatThrownBy(() -> engine.triples(1)).isInstanceOf(PeerLostException.class);
        assertThatThrownBy(() -> group.garbled(engine, links, SHAPE).run(StrictStage.NONCE, zeros(engine)))
                .isInstanceOf(PeerLostException.class);
    }

    @Test
    void anInterruptEndsTheWaitForTheProvider() {
        Thread.currentThread().interrupt();
        Throwable ended = catchThrowable(() -> ProviderPreprocessing.await(new CompletableFuture<>()));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(ended).isInstanceOf(PeerLostException.class);
    }

    /** The inputs are zeros, and all but this member's seed is the same each time. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMembersSeedHidesAGarbledStagesInputsAndLabelsEvenOnceItIsWiped(boolean wiped) {
        IntFunction<Mirror> run = seed -> {
            Mirror mirror = new Mirror(1);
            Links links = served(mirror, new ProviderDealer()::serve);
            Engine engine = agree(links).only(links);
            StageEvaluator stages = new GarbledEvaluator(
                    engine,
                    links,
                    new ProviderRequest.Session(Bytes.EMPTY, TWO.ids(), Bytes.EMPTY),
                    LabelledHash.of("seed").with(wiped ? 0 : seed).digest(),
                    SHAPE);
            if (wiped) {
                stages.wipe();
            }
            stages.run(StrictStage.NONCE, zeros(engine));
            return mirror;
        };
        List<Mirror> runs = List.of(run.apply(1), run.apply(2));

        assertThat(Uniformity.repeats(runs.stream()
                        .flatMap(links -> Stream.of(
                                links.sent(Opening.MASKED).get(0),
                                links.sent(Step.LABELS).get(0)))
                        .flatMapToLong(body -> Arrays.stream(Packing.words(body)))))
                .isZero();
    }

    /** Two sets of labels for one circuit would give away Δ. */
    @Test
    void aGarbledStageDoesNotRunTwice() {
        Mirror mirror = new Mirror(1);
        Links links = served(mirror, new ProviderDealer()::serve);
        ThresholdGroup group = agree(links);
        Engine engine = group.engine(links, "a lane");
        StageEvaluator stages = group.garbled(engine, links, SHAPE);
        stages.run(StrictStage.NONCE, zeros(engine));

        assertThatThrownBy(() -> stages.run(StrictStage.NONCE, zeros(engine))).hasMessageContaining("in their order");
        assertThat(mirror.sent(Step.LABELS)).hasSize(1);
    }

    private static List<Bits> zeros(Engine engine) {
        return StrictStage.NONCE.inputWords(SHAPE).stream()
                .map(words -> engine.constant(new long[words]))
                .toList();
    }

    private static ThresholdGroup agree(Links links) {
        return ThresholdGroup.agree(links, TWO, Simulation.TASK, ProviderSession::open);
    }

    private static Links served(Links links, InMemoryLinks.ProviderStandIn provider) {
        return new ForwardingLinks(links) {

            @Override
            public CompletableFuture<byte[]> askProvider(byte[] request) {
                return provider.serve(links.self(), request);
            }
        };
    }
}
