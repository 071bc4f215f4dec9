package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Pause;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The protocols on the threshold engine. */
class ThresholdTest {
    private static final WholeKey KEY = WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]);
    private static final Committee TWO = Simulation.allOf(NodeSet.upTo(2));
    private static final Committee THREE = Simulation.allOf(NodeSet.upTo(3));
    private static final List<Topic> SENSITIVE = List.of(Opening.COMMITMENT, Opening.VERDICT, Opening.RESPONSE);

    @Test
    void anyTwoOfThreeSignWithAGeneratedKey() {
        Committee committee = new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.THRESHOLD), 1);
        List<KeyShare> shares = Simulation.createKey(ParameterSet.ML_DSA_44, committee);
        for (NodeSet set : committee.members().subsets(2)) {
            assertThat(Simulation.honest(
                            set, links -> sign(links, Simulation.allOf(set), shares.get(links.self() - 1), false)))
                    .allMatch(signature -> shares.get(0).publicKey().verifies(new byte[64], signature));
        }
    }

    /** Nodes 1 and 3 cheat together against node 2. */
    @Test
    void twoCheatersOnEachKindOfMessageAreCaughtBeforeTheNextSensitiveOpening() {
        List<KeyShare> shares = KeyCreation.deal(KEY, THREE);
        Function<Links, byte[]> party = links -> sign(links, THREE, shares.get(links.self() - 1), false);
        List<Topic> kinds =
                Simulation.withCheater(THREE.members(), 0, Wiretap.Tamper.NONE, party).get(0).sent().stream()
                        .map(Wiretap.Sent::topic)
                        .distinct()
                        .toList();
        assertThat(kinds)
                .contains(Opening.MASKED, Opening.DISCARD_FLAGS, Step.MAC_COMMITMENT, Step.MAC_REVEAL, Step.SEEDS)
                .containsAll(SENSITIVE);
        for (Topic kind : kinds) {
            Simulation.Outcome<byte[]> honest = Simulation.withCheater(
                            THREE.members(), 0, Wiretap.Tamper.NONE, links -> {
                                AtomicInteger left = new AtomicInteger(links.self() == 2 ? 0 : 2);
                                return party.apply(new Wiretap(
                                        links,
                                        (index, to, message) -> message.topic() == kind && left.getAndDecrement() > 0
                                                ? Wiretap.flip(message, links.self())
                                                : message));
                            })
                    .get(1);
            assertThat(honest.failure())
                    .as("%s", kind)
                    .isInstanceOfAny(CheatingException.class, DisagreementException.class, PeerLostException.class);
            assertThat(SENSITIVE.subList(SENSITIVE.indexOf(kind) + 1, SENSITIVE.size()))
                    .as("after %s", kind)
                    .noneMatch(honest::hasSent);
        }
    }

    /** All see the same wrong bit, so only the MACs can tell. The third masked opening is the first of bits. */
    @ParameterizedTest
    @EnumSource(names = {"MASKED", "COMMITMENT", "VERDICT"})
    void aLieThatAllHearAlikeFailsTheMacCheck(Opening kind) {
        List<KeyShare> shares = KeyCreation.deal(KEY, THREE);
        Simulation.Outcome<byte[]> honest = Simulation.withCheater(
                        THREE.members(),
                        0,
                        Wiretap.Tamper.NONE,
                        links -> sign(
                                new ForwardingLinks(links) {
                                    private int seen;

                                    @Override
                                    public CompletableFuture<byte[]> askProvider(byte[] request) {
                                        return links.askProvider(request);
                                    }

                                    @Override
                                    public Message receive(int from) {
                                        Message message = links.receive(from);
                                        boolean due = from == (self() == 1 ? 3 : 1)
                                                && message.topic() == kind
                                                && ++seen == (kind == Opening.MASKED ? 3 : 1);
                                        return due ? Wiretap.flip(message, 0) : message;
                                    }
                                },
                                THREE,
                                shares.get(links.self() - 1),
                                false))
                .get(1);
        assertThat(honest.failure()).hasMessage("a MAC check failed");
        assertThat(SENSITIVE.subList(SENSITIVE.indexOf(kind) + 1, SENSITIVE.size()))
                .noneMatch(honest::hasSent);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWrongOrShiftedStoredShareEndsTheGroupBeforeItStarts(boolean keepsT) {
        List<KeyShare> shares = new ArrayList<>(KeyCreation.deal(KEY, TWO));
        int[] delta = new int[4 * ParameterSet.N];
        delta[0] = 1;
        int[] compensation = keepsT
                ? KEY.publicKey()
                        .a()
                        .times(PolyVector.wrap(delta))
                        .map(x -> Field.subtract(0, x))
                        .coefficients()
                : new int[0];
        int[] values = Packing.residues(shares.get(1).encode());
        Residues.addInto(
                values,
                1,
                Arrays.copyOf(
                        IntStream.concat(Arrays.stream(delta), Arrays.stream(compensation))
                                .toArray(),
                        values.length));
        shares.set(1, new KeyShare(KEY.publicKey(), values));
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            assertThatThrownBy(() -> open(parties, shares)).hasMessageContaining("not of a short secret");
        }
    }

    @Test
    void aShiftOfKEndsTheGroupBeforeItStarts() {
        List<KeyShare> shares = new ArrayList<>(KeyCreation.deal(KEY, TWO));
        shares.set(0, shifted(shares.get(0), 8 * ParameterSet.N));
        try (PartyThreads parties = new PartyThreads(TWO.members())) {
            assertThatThrownBy(() -> open(parties, shares)).hasCauseInstanceOf(CheatingException.class);
        }
    }

    /** If it were dealt on, the cheater could undo its shift for the last check, and then be alone in knowing it. */
    @Test
    void aDealerThatPutsInAShiftedShareIsCaughtBeforeAnyoneDeals() {
        Committee committee = new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.THRESHOLD), 1);
        List<KeyShare> shares = KeyCreation.deal(KEY, committee);
        assertThat(Simulation.withCheater(
                        committee.members(),
                        0,
                        Wiretap.Tamper.NONE,
                        links -> Reshare.from(
                                links,
                                TWO,
                                committee,
                                ParameterSet.ML_DSA_44,
                                Simulation.TASK,
                                engine -> (links.self() == 1 ? shifted(shares.get(0), 0) : shares.get(1))
                                        .loadInto(engine))))
                .noneMatch(outcome -> outcome.hasSent(Step.DEAL))
                .anyMatch(outcome -> outcome.failure() instanceof CheatingException);
    }

    private static KeyShare shifted(KeyShare share, int place) {
        int[] values = Packing.residues(share.encode());
        values[place] = Field.add(values[place], 1);
        return new KeyShare(share.publicKey(), values);
    }

    @Test
    void withTheProviderDownAGroupSignsFromMemoryAndThenSaysWhy() {
        AtomicBoolean up = new AtomicBoolean(true);
        ProviderDealer dealer = new ProviderDealer() {
            @Override
            public byte[] answer(int member, byte[] request) {
                return up.get() ? super.answer(member, request) : new byte[0];
            }
        };
        try (PartyThreads parties = new PartyThreads(TWO.members(), false, dealer, Duration.ZERO)) {
            List<SigningGroup> groups = open(parties, KeyCreation.deal(KEY, TWO));
            while (groups.stream().anyMatch(group -> group.attemptsReady() < 16)) {
                Pause.of(Duration.ofMillis(20));
            }
            up.set(false);
            assertThatThrownBy(() -> IntStream.range(0, 9)
                            .forEach(n -> parties.run(i -> groups.get(i).sign(new byte[64], false, () -> {}))))
                    .hasMessageContaining("the provider is down");
            assertThat(groups.get(0).attemptsSpent()).isGreaterThanOrEqualTo(16);
        }
    }

    @Test
    void theServerOfAClientsKeyLearnsNeitherZNorTheSignature() {
        List<KeyShare> shares = KeyCreation.deal(KEY, TWO);
        List<RecordingEngine> engines = new CopyOnWriteArrayList<>();
        List<byte[]> signatures = Simulation.honest(TWO.members(), links -> {
            Member member = new Member(links, TWO, shares.get(links.self() - 1), true);
            engines.add(member.engine);
            return member.sign(new byte[64]);
        });
        assertThat(KEY.publicKey().verifies(new byte[64], signatures.get(0))).isTrue();
        assertThat(signatures.get(1)).isEmpty();
        assertThat(engines.get(0).transcript())
                .filteredOn(opened -> opened.kind() == Opening.RESPONSE)
                .isNotEmpty()
                .allMatch(opened -> Uniformity.holds(opened.values(), 0, Field.Q - 1, 16));
    }

    private static List<SigningGroup> open(PartyThreads parties, List<KeyShare> shares) {
        return parties.run(i -> new SigningGroup(
                parties.runs().get(i),
                EngineSigning.start(
                        parties.runs().get(i),
                        new GroupPlan(TWO, KeySpec.SigningMode.FAST, false, Simulation.TASK, GroupTuning.NEARBY),
                        shares.get(i)),
                e -> {}));
    }

    private static byte[] sign(Links links, Committee set, KeyShare share, boolean toClientOnly) {
        return new Member(links, set, share, toClientOnly).sign(new byte[64]);
    }
}
