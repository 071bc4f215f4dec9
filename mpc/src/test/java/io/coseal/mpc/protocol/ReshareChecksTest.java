package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reshare hides, and each comparison in it. The key is all zeros here, so any secret that shows is plain to see. */
class ReshareChecksTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final FullPublicKey KEY =
            WholeKey.fromSeed(PARAMS, new byte[32]).publicKey();
    private static final int LENGTH = SharedKey.length(PARAMS);
    private static final Committee THREE = Coalition.majority(3);
    private static final Committee OTHERS =
            new Committee(NodeSet.of(4, 5, 6, 7), TrustSchemes.of(TrustModel.MAJORITY), 1);

    static Stream<Coalition> coalitions() {
        return Stream.of(
                new Coalition(THREE, NodeSet.of(1)),
                new Coalition(Coalition.majority(5), NodeSet.upTo(2)),
                new Coalition(Coalition.majority(9), NodeSet.upTo(4)),
                new Coalition(Simulation.allOf(NodeSet.upTo(3)), NodeSet.upTo(2)));
    }

    @ParameterizedTest
    @MethodSource("coalitions")
    void theToleratedNodesSeeUniformPartsAndPaddedCheckValues(Coalition coalition) {
        Committee set = coalition.set();
        int honest = set.signers();
        Supplier<List<View<Reshare.Result>>> refresh = () -> View.of(
                set.members(),
                links -> reshare(stoppingAtTheKeyCheck(links), set.members(), set, coalition.engine(links), 0));
        List<View<Reshare.Result>> views = refresh.get();

        List<int[]> parts = coalition.members().ids().stream()
                .flatMap(id -> views.get(id - 1).bodies(honest, Step.DEAL).stream())
                .filter(body -> body.length > LENGTH)
                .map(Packing::residues)
                .toList();
        assertThat(parts).hasSize(set.tolerance()).allMatch(Uniformity::ofResidues);
        // On a polynomial of too low a degree, these would give the dealer's share, which is zero.
        assertThat(Uniformity.ofResidues(Shamir.interpolate(coalition.members(), parts, 0)))
                .isTrue();

        int[] first = checkValues(views.get(0), honest);
        int[] second = checkValues(refresh.get().get(0), honest);
        assertThat(IntStream.range(0, 3).filter(i -> first[i] != second[i]).count())
                .isGreaterThanOrEqualTo(2);
    }

    @Test
    void eachCheckValueHasAPadOfItsOwnAndCoefficientsFromTheCoin() {
        assertThat(SharingCheck.combinations(new int[] {0, 0, 7, 8, 9}, new byte[1]))
                .containsExactly(7, 8, 9);
        assertThat(Stream.of(new int[] {1, 0, 0, 0, 0}, new int[] {0, 1, 0, 0, 0})
                        .flatMap(unit -> Stream.of(1, 2).map(coin -> SharingCheck.combinations(unit, new byte[coin])))
                        .flatMapToInt(Arrays::stream))
                .doesNotHaveDuplicates()
                .doesNotContain(0);
    }

    /** The pads are the same in both runs, and the key is all ones. */
    @Test
    void theCoinIsFreshAndComesAfterTheDeals() {
        Supplier<View<Reshare.Result>> refresh = () -> View.of(
                        THREE.members(),
                        links -> reshare(
                                stoppingAtTheKeyCheck(links),
                                THREE.members(),
                                THREE,
                                Coalition.engine(links, THREE, holders -> false),
                                1))
                .get(0);
        View<Reshare.Result> view = refresh.get();

        assertThat(checkValues(view, 3)).isNotEqualTo(checkValues(refresh.get(), 3));
        assertThat(view.received().stream().map(View.Received::topic).distinct())
                .containsSubsequence(Step.DEAL, Step.COIN_COMMITMENT, Step.COIN_REVEAL, Opening.CHECK);
    }

    /** The last two holders have no say in the secret, so only the degree can show their shares to be wrong. */
    @ParameterizedTest
    @ValueSource(ints = {4, 6, 7})
    void aWrongPartForAnyOneHolderIsCaughtByAll(int holder) {
        assertThat(moveWithALie(holder, Step.DEAL).subList(3, 7))
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessageContaining("one polynomial"));
    }

    @ParameterizedTest
    @CsvSource({
        "AGREEMENT, the key or its committee",
        "SEEDS, different identifiers",
        "ANNOUNCEMENT, different public keys"
    })
    void aHolderThatIsToldSomethingElseTakesNoPart(Step step, String complaint) {
        assertThat(moveWithALie(7, step).get(6).failure()).hasMessageContaining(complaint);
    }

    /** No lie is needed: these secrets are not the public key's. */
    @Test
    void aHolderThatTakesNoPartInTheKeyCheckWaitsForItsOutcome() {
        List<Outcome<Reshare.Result>> outcomes = moveWithALie(0, Step.DEAL);

        assertThat(outcomes.subList(3, 6)).anyMatch(checker -> checker.failure() instanceof CheatingException);
        assertThat(outcomes.get(6).result()).isNull();
    }

    @Test
    void aHolderTakesCheckValuesOnlyIfAllDealersSendTheSame() {
        assertThat(moveWithALie(7, Opening.CHECK).get(6).failure()).hasMessageContaining("different check values");
    }

    @Test
    void theAgreementCoversTheTaskTheDealersAndTheWholeCommittee() {
        NodeSet five = NodeSet.upTo(5);
        Committee usual = new Committee(five, TrustSchemes.of(TrustModel.MAJORITY), 1);

        assertThat(List.of(
                        agreement(1, THREE.members(), usual),
                        agreement(2, THREE.members(), usual),
                        agreement(1, NodeSet.of(1, 2, 4), usual),
                        agreement(
                                1,
                                THREE.members(),
                                new Committee(five.without(1), TrustSchemes.of(TrustModel.MAJORITY), 1)),
                        agreement(1, THREE.members(), new Committee(five, TrustSchemes.of(TrustModel.MAJORITY), 2)),
                        agreement(1, THREE.members(), new Committee(five, TrustSchemes.of(TrustModel.THRESHOLD), 1))))
                .doesNotHaveDuplicates();
    }

    /** Otherwise a provider could let the check pass only for keys that it likes. */
    @Test
    void theNewHoldersKeyCheckVerifiesWhatTheProviderDealt() {
        Committee two = Simulation.allOf(NodeSet.upTo(2));
        Wiretap.Tamper stop = (index, to, message) -> {
            if (message.topic() == Opening.SACRIFICE) {
                throw new IllegalStateException("a sacrifice begins");
            }
            return message;
        };

        assertThat(Simulation.withCheater(
                                two.members(),
                                1,
                                stop,
                                links -> reshare(
                                        links,
                                        two.members(),
                                        two,
                                        two.group(links, Simulation.TASK).only(links),
                                        0))
                        .get(0)
                        .failure())
                .hasMessage("a sacrifice begins");
    }

    private static Bytes agreement(int task, NodeSet dealers, Committee committee) {
        Mirror links = new Mirror(5, (peer, sent) -> Wiretap.flip(sent, 0));
        assertThatThrownBy(() -> new Reshare(links, dealers, committee, PARAMS).run(new byte[task], Optional.empty()))
                .isInstanceOf(DisagreementException.class);
        return Bytes.of(links.sent(Step.AGREEMENT).get(0));
    }

    /** A dealer's last two messages of this kind are the opened values, and then its share of them as a holder. */
    private static int[] checkValues(View<?> view, int dealer) {
        List<byte[]> bodies = view.bodies(dealer, Opening.CHECK);
        return Packing.residues(bodies.get(bodies.size() - 2));
    }

    /** Dealer 3 alters what it sends to one holder. */
    private static List<Outcome<Reshare.Result>> moveWithALie(int victim, Topic topic) {
        Wiretap.Tamper tamper = (index, to, message) -> to == victim && message.topic() == topic
                ? topic == Step.DEAL ? Wiretap.shift(message, LENGTH - 1) : Wiretap.flip(message, 0)
                : message;
        return Simulation.withCheater(
                NodeSet.upTo(7),
                3,
                tamper,
                links -> links.self() > 3
                        ? new Reshare(links, THREE.members(), OTHERS, PARAMS).run(Simulation.TASK, Optional.empty())
                        : reshare(
                                links,
                                THREE.members(),
                                OTHERS,
                                THREE.group(links, Simulation.TASK).only(links),
                                0));
    }

    private static Reshare.Result reshare(Links links, NodeSet dealers, Committee next, Engine engine, int secret) {
        SharedKey key = new SharedKey(KEY, engine.constant(Residues.filled(LENGTH, secret)));
        return new Reshare(links, dealers, next, PARAMS)
                .run(Simulation.TASK, Optional.of(new Reshare.Source(engine, key)));
    }

    /** The key check starts with a second agreement. It is costly, and these keys would fail it. */
    private static Links stoppingAtTheKeyCheck(Links links) {
        AtomicInteger agreements = new AtomicInteger();
        return View.hearing(links, (from, message) -> {
            if (message.topic() == Step.AGREEMENT
                    && from == (links.self() == 1 ? 2 : 1)
                    && agreements.incrementAndGet() == 2) {
                throw new IllegalStateException("the key check begins");
            }
            return message;
        });
    }
}
