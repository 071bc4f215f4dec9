package io.coseal.mpc.threshold;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.link.InMemoryLinks;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.wire.Bytes;
import io.coseal.wire.Json;
import io.coseal.wire.KeySpec;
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
class DealerTest {
    private static final List<Integer> MEMBERS = List.of(1, 2, 3);
    private static final Shape SHAPE = new Shape(ParameterSet.ML_DSA_44, 1);

    private final Dealer dealer = new Dealer();

    @Test
    void eachMemberOfEachSessionHasASeedOfItsOwnWhichTheTokenDoesNotShow() {
        List<byte[]> tickets = Stream.of(dealer, new Dealer())
                .flatMap(each ->
                        MEMBERS.stream().map(member -> each.answer(member, Json.bytes(new Request.Join(named(0))))))
                .toList();

        assertThat(tickets.stream()
                        .map(ticket -> Bytes.of(Arrays.copyOfRange(ticket, Dealer.TOKEN_BYTES, ticket.length))))
                .doesNotHaveDuplicates();
        assertThat(tickets.stream()
                        .map(ticket -> Bytes.of(Arrays.copyOf(ticket, Dealer.TOKEN_BYTES)))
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
        Request.Session session = joined(0, 1);
        byte[] secret =
                Internals.read(Internals.<Map<?, ?>>read(dealer, "secrets").get(named(0)), "value");
        long[] dealt = new long[Kind.BITS.words()];
        for (int member : MEMBERS) {
            byte[] ticket = ask(member, new Request.Join(session)).join();
            byte[] seed = Arrays.copyOfRange(ticket, Dealer.TOKEN_BYTES, ticket.length);
            Links links = InMemoryLinks.connect(new Members(MEMBERS), dealer::serve, Duration.ZERO)
                    .get(member - 1);
            assertThat(seed).isNotEqualTo(secret);
            Lanes.xorInto(
                    dealt, new Feed(links, session, seed, "").bits(dealt.length).planes()[0]);
        }

        assertThat(dealt).isEqualTo(Material.stream(secret, "", Kind.BITS, 0).words(dealt.length));
    }

    @Test
    void onlyTheCorrectedMemberIsServedAndOnlyUnderTheToken() {
        Request.Session session = joined(0, 1);
        Function<Request.Session, Stream<Request>> requests = under -> Stream.of(
                new Request.Probe(under),
                new Request.Chunk(under, "", Kind.RESIDUES, 0),
                new Request.Tables(under, SHAPE, 0));

        assertThat(requests.apply(session)).allMatch(request -> isRefused(1, request) && isRefused(4, request));
        assertThat(requests.apply(named(0))).allMatch(request -> isRefused(3, request));
        assertThat(requests.apply(session)).noneMatch(request -> isRefused(3, request));
        ask(3, new Request.Leave(session));
    }

    @Test
    void onlyAMemberJoinsOrEndsASession() {
        Request.Session session = joined(0, 1);

        assertThat(isRefused(4, new Request.Join(session))).isTrue();
        ask(4, new Request.Leave(session));
        assertThat(isAlive(session)).isTrue();
        ask(1, new Request.Leave(session));
        assertThat(isAlive(session)).isFalse();
    }

    @Test
    void aSessionHasNoMoreMembersThanAKeyMay() {
        IntFunction<Request> join = size -> new Request.Join(
                new Request.Session(Bytes.EMPTY, Members.upTo(size).ids(), Bytes.EMPTY));

        assertThat(isRefused(1, join.apply(KeySpec.MOST_NODES))).isFalse();
        assertThat(isRefused(1, join.apply(KeySpec.MOST_NODES + 1))).isTrue();
    }

    @Test
    void aNodeThatOpensTooManySessionsLosesItsOwnOldestAndNoOneElses() {
        Request.Session others = joined(100, 2);
        List<Request.Session> own =
                IntStream.range(0, 65).mapToObj(name -> joined(name, 1)).toList();

        assertThat(own).filteredOn(session -> !isAlive(session)).containsExactly(own.get(0));
        assertThat(isAlive(others)).isTrue();
    }

    /** A request that is too far ahead starts a garbling, but gets nothing of it. */
    @Test
    void anEvaluatorHasAtMostFourGarblingsOfAtMostFourAttempts() {
        List<Request.Session> sessions =
                IntStream.range(0, 5).mapToObj(name -> joined(name, 3)).toList();

        assertThat(List.of(0, 5))
                .allMatch(attempts ->
                        isRefused(3, new Request.Tables(sessions.get(0), new Shape(SHAPE.params(), attempts), 0)));
        assertThat(Internals.<Map<?, ?>>read(dealer, "garblings")).isEmpty();
        assertThat(sessions)
                .allMatch(session -> isRefused(3, new Request.Tables(session, SHAPE, 2 * Garbling.WINDOW + 1)));
        assertThat(sessions).filteredOn(session -> !isAlive(session)).containsExactly(sessions.get(0));
        sessions.forEach(session -> ask(3, new Request.Leave(session)));
    }

    @Test
    void aPieceOfTheTablesIsGivenOnceAndNotAfterTheEnd() {
        Garbling garbling = new Garbling(named(0), SHAPE, List.of(new byte[32], new byte[32]));
        CompletableFuture<byte[]> waiting = garbling.piece(5);

        assertThat(garbling.piece(0).join()).hasSize(Garbling.PIECE_WORDS * Long.BYTES);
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
        Request.Session session = joined(0, member);
        Links links = InMemoryLinks.connect(new Members(MEMBERS), dealer::serve, Duration.ZERO)
                .get(member - 1);

        assertThat(Uniformity.repeats(Stream.of("one", "other")
                        .map(lane -> new Feed(links, session, new byte[32], lane))
                        .flatMap(feed -> Collections.nCopies(4, feed).stream())
                        .flatMap(feed -> Stream.of(
                                Arrays.stream(feed.bits(200).planes()[0]),
                                Arrays.stream(feed.triples(200).a().planes()[0]),
                                Uniformity.fingerprints(feed.residues(1600).planes()[0]),
                                Uniformity.fingerprints(
                                        feed.dualBits(100).value().planes()[0])))
                        .flatMapToLong(words -> words)))
                .isZero();
    }

    private static Request.Session named(int name) {
        return new Request.Session(Bytes.of(new byte[] {(byte) name}), MEMBERS, Bytes.EMPTY);
    }

    private Request.Session joined(int name, int member) {
        return named(name)
                .under(Bytes.of(
                        Arrays.copyOf(ask(member, new Request.Join(named(name))).join(), Dealer.TOKEN_BYTES)));
    }

    private boolean isAlive(Request.Session session) {
        return !isRefused(3, new Request.Probe(session));
    }

    /** A refusal comes at once. */
    private boolean isRefused(int member, Request request) {
        return ask(member, request).getNow(new byte[1]).length == 0;
    }

    private CompletableFuture<byte[]> ask(int member, Request request) {
        return dealer.serve(member, Json.bytes(request));
    }
}
