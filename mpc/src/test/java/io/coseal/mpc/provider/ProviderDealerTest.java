package io.coseal.mpc.provider;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.InMemoryLinks;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.KeySpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may ask the provider for what. */
class ProviderDealerTest {
    private static final List<Integer> MEMBERS = List.of(1, 2, 3);
    private static final BatchShape SHAPE = new BatchShape(ParameterSet.ML_DSA_44, 1);

    private final ProviderDealer dealer = new ProviderDealer();

    @Test
    void eachMemberOfEachSessionHasASeedOfItsOwnWhichTheTokenDoesNotShow() {
        List<byte[]> tickets = Stream.of(dealer, new ProviderDealer())
                .flatMap(each -> MEMBERS.stream()
                        .map(member -> each.answer(member, Json.bytes(new ProviderRequest.Join(named(0))))))
                .toList();

        assertThat(tickets.stream()
                        .map(ticket -> Bytes.of(Arrays.copyOfRange(ticket, ProviderDealer.TOKEN_BYTES, ticket.length))))
                .doesNotHaveDuplicates();
        assertThat(tickets.stream()
                        .map(ticket -> Bytes.of(Arrays.copyOf(ticket, ProviderDealer.TOKEN_BYTES)))
                        .distinct())
                .hasSize(2);
        byte[] secret =
                Internals.read(Internals.<Map<?, ?>>read(dealer, "secrets").get(named(0)), "value");
        assertThat(HexFormat.of().formatHex(secret))
                .doesNotContain(HexFormat.of().formatHex(tickets.get(0), 0, 8));
    }

    /** A member has only a hash of the secret, so no set of members can work out what was dealt. */
    @Test
    void whatIsDealtIsDrawnFromTheSessionsSecretAndNotFromAMembersSeed() {
        ProviderRequest.Session session = joined(0, 1);
        byte[] secret =
                Internals.read(Internals.<Map<?, ?>>read(dealer, "secrets").get(named(0)), "value");
        long[] dealt = new long[ChunkKind.BITS.words()];
        for (int member : MEMBERS) {
            byte[] ticket = ask(member, new ProviderRequest.Join(session)).join();
            byte[] seed = Arrays.copyOfRange(ticket, ProviderDealer.TOKEN_BYTES, ticket.length);
            Links links = InMemoryLinks.connect(new NodeSet(MEMBERS), dealer::serve, Duration.ZERO)
                    .get(member - 1);
            assertThat(seed).isNotEqualTo(secret);
            WordArrays.xorInto(
                    dealt,
                    new ProviderPreprocessing(links, session, seed, "")
                            .bits(dealt.length)
                            .planes()[0]);
        }

        assertThat(dealt)
                .isEqualTo(ChunkShare.stream(secret, "", ChunkKind.BITS, 0).words(dealt.length));
    }

    @Test
    void onlyTheCorrectedMemberIsServedAndOnlyUnderTheToken() {
        ProviderRequest.Session session = joined(0, 1);
        Function<ProviderRequest.Session, Stream<ProviderRequest>> requests = under -> Stream.of(
                new ProviderRequest.Probe(under),
                new ProviderRequest.Chunk(under, "", ChunkKind.RESIDUES, 0),
                new ProviderRequest.Tables(under, SHAPE, 0));

        assertThat(requests.apply(session)).allMatch(request -> isRefused(1, request) && isRefused(4, request));
        assertThat(requests.apply(named(0))).allMatch(request -> isRefused(3, request));
        assertThat(requests.apply(session)).noneMatch(request -> isRefused(3, request));
        ask(3, new ProviderRequest.Leave(session));
    }

    @Test
    void onlyAMemberJoinsOrEndsASession() {
        ProviderRequest.Session session = joined(0, 1);

        assertThat(isRefused(4, new ProviderRequest.Join(session))).isTrue();
        ask(4, new ProviderRequest.Leave(session));
        assertThat(isAlive(session)).isTrue();
        ask(1, new ProviderRequest.Leave(session));
        assertThat(isAlive(session)).isFalse();
    }

    @Test
    void aSessionHasNoMoreMembersThanAKeyMay() {
        IntFunction<ProviderRequest> join = size -> new ProviderRequest.Join(
                new ProviderRequest.Session(Bytes.EMPTY, NodeSet.upTo(size).ids(), Bytes.EMPTY));

        assertThat(isRefused(1, join.apply(KeySpec.MOST_NODES))).isFalse();
        assertThat(isRefused(1, join.apply(KeySpec.MOST_NODES + 1))).isTrue();
    }

    @Test
    void aNodeThatOpensTooManySessionsLosesItsOwnOldestAndNoOneElses() {
        ProviderRequest.Session others = joined(100, 2);
        List<ProviderRequest.Session> own =
                IntStream.range(0, 65).mapToObj(name -> joined(name, 1)).toList();

        assertThat(own).filteredOn(session -> !isAlive(session)).containsExactly(own.get(0));
        assertThat(isAlive(others)).isTrue();
    }

    /** A request that is too far ahead starts a garbling, but gets nothing of it. */
    @Test
    void anEvaluatorHasAtMostFourGarblingsOfAtMostFourAttempts() {
        List<ProviderRequest.Session> sessions =
                IntStream.range(0, 5).mapToObj(name -> joined(name, 3)).toList();

        assertThat(List.of(0, 5))
                .allMatch(attempts -> isRefused(
                        3, new ProviderRequest.Tables(sessions.get(0), new BatchShape(SHAPE.params(), attempts), 0)));
        assertThat(Internals.<Map<?, ?>>read(dealer, "garblings")).isEmpty();
        assertThat(sessions)
                .allMatch(session ->
                        isRefused(3, new ProviderRequest.Tables(session, SHAPE, 2 * GarbledTableStream.WINDOW + 1)));
        assertThat(sessions).filteredOn(session -> !isAlive(session)).containsExactly(sessions.get(0));
        sessions.forEach(session -> ask(3, new ProviderRequest.Leave(session)));
    }

    @Test
    void aPieceOfTheTablesIsGivenOnceAndNotAfterTheEnd() {
        GarbledTableStream garbling = new GarbledTableStream(named(0), SHAPE, List.of(new byte[32], new byte[32]));
        CompletableFuture<byte[]> waiting = garbling.piece(5);

        assertThat(garbling.piece(0).join()).hasSize(GarbledTableStream.PIECE_WORDS * Long.BYTES);
        assertThat(List.of(0, 5))
                .allSatisfy(
                        index -> assertThat(garbling.piece(index).getNow(null)).isEmpty());
        garbling.end();
        assertThat(waiting.join()).isEmpty();
        assertThat(garbling.piece(1).getNow(null)).isEmpty();
    }

    /** The nodes' coin would hide a repeat of random values from a test that only opens them. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aFeedRepeatsNothingAcrossDrawsChunksKindsOrLanes(int member) {
        ProviderRequest.Session session = joined(0, member);
        Links links = InMemoryLinks.connect(new NodeSet(MEMBERS), dealer::serve, Duration.ZERO)
                .get(member - 1);

        assertThat(Uniformity.repeats(Stream.of("one", "other")
                        .map(lane -> new ProviderPreprocessing(links, session, new byte[32], lane))
                        .flatMap(source -> Collections.nCopies(4, source).stream())
                        .flatMap(source -> Stream.of(
                                Arrays.stream(source.bits(200).planes()[0]),
                                Arrays.stream(source.triples(200).a().planes()[0]),
                                Uniformity.fingerprints(source.residues(1600).planes()[0]),
                                Uniformity.fingerprints(
                                        source.dualBits(100).value().planes()[0])))
                        .flatMapToLong(words -> words)))
                .isZero();
    }

    private static ProviderRequest.Session named(int name) {
        return new ProviderRequest.Session(Bytes.of(new byte[] {(byte) name}), MEMBERS, Bytes.EMPTY);
    }

    private ProviderRequest.Session joined(int name, int member) {
        return named(name)
                .under(Bytes.of(Arrays.copyOf(
                        ask(member, new ProviderRequest.Join(named(name))).join(), ProviderDealer.TOKEN_BYTES)));
    }

    private boolean isAlive(ProviderRequest.Session session) {
        return !isRefused(3, new ProviderRequest.Probe(session));
    }

    /** A refusal comes at once. */
    private boolean isRefused(int member, ProviderRequest request) {
        return ask(member, request).getNow(new byte[1]).length == 0;
    }

    private CompletableFuture<byte[]> ask(int member, ProviderRequest request) {
        return dealer.serve(member, Json.bytes(request));
    }
}
