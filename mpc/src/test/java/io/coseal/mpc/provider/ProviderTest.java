package io.coseal.mpc.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyGeneration;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.json.Json;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderTest {
    private static final Committee TWO = Simulation.allOf(NodeSet.of(1, 2));
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;

    /** Invariant "exact distributions". This provider deals the very same pieces, whatever the group. */
    @Test
    void whatTheProviderDealtDeterminesNeitherTheKeyNorYNorTheNoise() {
        Supplier<List<int[]>> secrets = () -> {
            Map<String, Prg> streams = new ConcurrentHashMap<>();
            ProviderDealer repeating = new ProviderDealer() {
                @Override
                ChunkShare values(Prg fresh, ChunkKind kind) {
                    return super.values(
                            streams.computeIfAbsent(kind.name(), name -> new Prg(LabelledHash.of(name))), kind);
                }
            };
            return run(
                    repeating,
                    engine -> Stream.of(
                                    KeyGeneration.run(engine, PARAMS).secrets(),
                                    SecretSampling.nonce(new SharedGates(engine), PARAMS, 2048)
                                            .y(),
                                    SecretSampling.small(new SharedGates(engine), PARAMS, 2048))
                            .map(shares -> engine.open(Opening.CHECK, shares))
                            .toList());
        };
        List<int[]> first = secrets.get();
        List<int[]> second = secrets.get();
        for (int i = 0; i < first.size(); i++) {
            int[] x = first.get(i);
            int[] y = second.get(i);
            // Chance alone makes one in five small values agree.
            assertThat(IntStream.range(0, 2048).filter(j -> x[j] == y[j]).count())
                    .isLessThan(520);
        }
    }

    @Test
    void theProviderHearsOnlyOfSessionsAndChunks() {
        Set<String> heard = ConcurrentHashMap.newKeySet();
        ProviderDealer listening = new ProviderDealer() {
            @Override
            public byte[] answer(int member, byte[] request) {
                heard.add(member + " "
                        + new String(request, UTF_8)
                                .replaceAll("\"(name|token)\":\"[^\"]*\"|\"kind\":\"\\w*\"|\"index\":\\d+", "_"));
                return super.answer(member, request);
            }
        };
        run(listening, engine -> KeyGeneration.run(engine, PARAMS));
        String session = "\"session\":{_,\"members\":[1,2],_}";
        assertThat(heard)
                .containsOnly(
                        "1 {\"type\":\"Join\"," + session + "}",
                        "2 {\"type\":\"Join\"," + session + "}",
                        "2 {\"type\":\"Chunk\"," + session + ",\"lane\":\"only\",_,_}");
    }

    /** One wrong piece in each chunk, or every piece wrong, under MACs that fit. */
    @ParameterizedTest
    @CsvSource({
        "TRIPLES, false, triple is wrong",
        "TRIPLES, true, triple is wrong",
        "MASKS, false, a mask differs",
        "MASKS, true, a mask differs"
    })
    void aProviderThatDealsWronglyIsCaughtInKeyGeneration(ChunkKind spoiled, boolean all, String complaint) {
        ProviderDealer cheating = new ProviderDealer() {
            @Override
            ChunkShare values(Prg stream, ChunkKind kind) {
                ChunkShare plain = super.values(stream, kind);
                if (kind == spoiled && kind == ChunkKind.TRIPLES) {
                    IntStream.range(2 * ChunkKind.WORDS, 3 * ChunkKind.WORDS)
                            .limit(all ? ChunkKind.WORDS : 1)
                            .forEach(i -> plain.bits()[0][i] ^= all ? -1L : 1);
                } else if (kind == spoiled) {
                    IntStream.range(0, all ? ChunkKind.VALUES : 1)
                            .forEach(i -> plain.residues()[0][i] = Field.add(plain.residues()[0][i], 1));
                }
                return plain;
            }
        };
        assertThatThrownBy(() -> run(cheating, engine -> KeyGeneration.run(engine, PARAMS)))
                .hasCauseInstanceOf(CheatingException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void materialForOneSigningSetIsNeverGivenToAnother() {
        ProviderDealer dealer = new ProviderDealer();
        ProviderRequest.Session one = joined(dealer, List.of(1, 3), 3);
        ProviderRequest.Session other = joined(dealer, List.of(2, 3), 3);
        BiFunction<Integer, ProviderRequest, Bytes> ask =
                (member, request) -> Bytes.of(dealer.answer(member, Json.bytes(request)));
        assertThat(ask.apply(3, new ProviderRequest.Join(one)))
                .isNotEqualTo(ask.apply(3, new ProviderRequest.Join(other)));
        assertThat(ask.apply(3, new ProviderRequest.Chunk(one, "", ChunkKind.BITS, 0)))
                .isNotEqualTo(ask.apply(3, new ProviderRequest.Chunk(other, "", ChunkKind.BITS, 0)))
                .isNotEqualTo(Bytes.EMPTY);
        assertThat(List.of(
                        ask.apply(2, new ProviderRequest.Join(one)),
                        ask.apply(1, new ProviderRequest.Chunk(one, "", ChunkKind.BITS, 0))))
                .containsOnly(Bytes.EMPTY);
    }

    @Test
    void aMemberThatLeavesAndJoinsAgainCannotPutAnotherSecretUnderALiveGroup() {
        ProviderDealer dealer = new ProviderDealer();
        ProviderRequest.Session live = joined(dealer, List.of(1, 2), 2);
        dealer.answer(1, Json.bytes(new ProviderRequest.Leave(live)));
        joined(dealer, List.of(1, 2), 1);

        assertThat(Stream.of(
                        new ProviderRequest.Chunk(live, "", ChunkKind.MASKS, 0),
                        new ProviderRequest.Tables(live, new BatchShape(PARAMS, 1), 0),
                        new ProviderRequest.Probe(live)))
                .allSatisfy(request ->
                        assertThat(dealer.serve(2, Json.bytes(request)).join()).isEmpty());
    }

    /** Without the check, the conversion would return, having opened a sum that depends on the integers. */
    @Test
    void aLieInAnAdderIsCaughtBeforeItsMaskedSumIsOpened() {
        AtomicBoolean pending = new AtomicBoolean(true);
        Wiretap.Tamper tamper = (index, to, message) ->
                message.topic() == Opening.MASKED && pending.getAndSet(false) ? Wiretap.flip(message, 0) : message;
        Simulation.Outcome<Shares> honest = Simulation.withCheater(TWO.members(), 1, tamper, links -> {
                    SharedGates gates =
                            new SharedGates(TWO.group(links, Simulation.TASK).only(links));
                    return ShareConversions.toField(gates, gates.random(1, 20));
                })
                .get(1);

        assertThat(honest.failure()).isInstanceOf(CheatingException.class);
    }

    @Test
    void aMemberThatUsesOneGroupsMaterialInAnotherFailsItsMacCheck() {
        List<Simulation.Outcome<long[]>> outcomes =
                Simulation.withCheater(TWO.members(), 0, Wiretap.Tamper.NONE, links -> {
                    Bits earlier = TWO.group(links, Simulation.TASK).only(links).randomBits(1);
                    return TWO.group(links, Simulation.TASK).only(links).open(Opening.CHECK, earlier);
                });
        assertThat(outcomes).allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a MAC check failed"));
    }

    /** Invariant "active security". The cheater sees the honest check value in one lane, stays silent there, and goes on in the other. */
    @Test
    void noLaneChecksWhileACheckInAnotherIsUnfinished() {
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            List<EngineGroup> groups =
                    parties.run(i -> TWO.group(parties.runs().get(i).lane(0), Simulation.TASK));

            Wiretap muted = new Wiretap(parties.runs().get(0).lane(0), (index, to, message) -> {
                if (message.topic() == Step.MAC_REVEAL) {

                    throw new IllegalStateException("falls silent");
                }
                return message;
            });
            Wiretap second = new Wiretap(parties.runs().get(1).lane(1), Wiretap.Tamper.NONE);
            Executor threads = task -> new Thread(task).start();
            Engine waiting = groups.get(1).engine(parties.runs().get(1).lane(0), "first");
            Engine cheater = groups.get(0).engine(muted, "first");
            CompletableFuture<byte[]> stuck = CompletableFuture.supplyAsync(waiting::coin, threads);
            assertThatThrownBy(cheater::coin).hasMessage("falls silent");

            // The cheater's own turn is no obstacle to it: it speaks for the other lane by hand.
            CompletableFuture<byte[]> next =
                    CompletableFuture.supplyAsync(groups.get(1).engine(second, "second")::coin, threads);
            Links byHand = parties.runs().get(0).lane(1);
            Message share = byHand.receive(2);
            byHand.send(2, share);
            byte[] transcript = LabelledHash.of("opened")
                    .with(LabelledHash.of("lane")
                            .with(groups.get(1).id())
                            .with("second")
                            .digest())
                    .with(new byte[32])
                    .digest();
            byHand.send(2, new Message(Step.MAC_COMMITMENT, Arrays.copyOf(transcript, 64)));
            Pause.of(Duration.ofMillis(300));
            assertThat(next).isNotDone();
            assertThat(second.sent()).extracting(Wiretap.Sent::topic).containsExactly(Opening.COIN);

            waiting.close();
            parties.runs().get(1).close();
            assertThatThrownBy(next::join).hasCauseInstanceOf(PeerLostException.class);
            assertThatThrownBy(stuck::join).hasCauseInstanceOf(PeerLostException.class);
        }
    }

    @Test
    void dealtIntegersAreUniformAndTheSameInBothDomains() {
        int[] values = run(new ProviderDealer(), engine -> {
            Mask both = engine.randomIntegers(300, 20).orElseThrow();
            int[] opened = engine.open(Opening.CHECK, both.value());
            assertThat(new SharedGates(engine)
                            .open(Opening.CHECK, both.summands().get(0)))
                    .isEqualTo(opened);
            return opened;
        });
        assertThat(Uniformity.holds(values, 0, (1 << 20) - 1, 64)).isTrue();
    }

    private static ProviderRequest.Session joined(ProviderDealer dealer, List<Integer> members, int member) {
        ProviderRequest.Session session = new ProviderRequest.Session(Bytes.EMPTY, members, Bytes.EMPTY);
        return session.under(Bytes.of(Arrays.copyOf(
                dealer.answer(member, Json.bytes(new ProviderRequest.Join(session))), ProviderDealer.TOKEN_BYTES)));
    }

    private static <T> T run(ProviderDealer provider, Function<Engine, T> protocol) {
        try (PartyThreads parties = new PartyThreads(TWO.members(), false, provider, Duration.ZERO)) {
            return parties.run(
                            i -> protocol.apply(TWO.group(parties.runs().get(i).lane(0), Simulation.TASK)
                                    .only(parties.runs().get(i).lane(0))))
                    .get(0);
        }
    }
}
