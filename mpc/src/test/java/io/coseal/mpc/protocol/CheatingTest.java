package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Invariants "single-use presignatures" and "active security": one party alters one message, for each kind of message in turn. */
class CheatingTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final List<KeyShare> SHARES =
            Simulation.createKey(PARAMS, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));

    /** The openings that depend on a secret, in the order in which a signature reaches them. */
    private static final List<Topic> SENSITIVE = List.of(Opening.COMMITMENT, Opening.VERDICT, Opening.RESPONSE);

    @Test
    void anyAlteredMessageOfASignatureIsCaughtBeforeTheNextSensitiveOpening() {
        alterEachKindWhileSigning(THREE, 2, SHARES);
    }

    @Test
    @Tag("slow")
    void theSameHoldsForEveryCheaterAndAmongFive() {
        alterEachKindWhileSigning(THREE, 1, SHARES);
        alterEachKindWhileSigning(THREE, 3, SHARES);
        NodeSet five = NodeSet.upTo(5);
        alterEachKindWhileSigning(
                five, 4, Simulation.createKey(PARAMS, new Committee(five, TrustSchemes.of(TrustModel.MAJORITY), 2)));
    }

    @Test
    void eachOnlineRoundIsCheckedBeforeTheVictimSendsAnythingMore() {
        for (int round = 0; round < 9; round++) {
            for (int victim : List.of(1, 3)) {
                AtomicInteger untilAltered = new AtomicInteger(-1);
                int target = round;
                Wiretap.Tamper tamper = (index, to, message) -> {
                    if (to == victim && message.topic() == Opening.COMMITMENT) {
                        untilAltered.set(target);
                    }
                    return to == victim && untilAltered.getAndDecrement() == 0 ? Wiretap.flip(message, 1) : message;
                };
                Outcome<byte[]> outcome = Simulation.withCheater(THREE, 2, tamper, sign(THREE, SHARES))
                        .get(victim - 1);

                assertThat(outcome.failure()).isInstanceOf(CheatingException.class);
                assertThat(outcome.sent().stream().dropWhile(sent -> sent.topic() != Opening.COMMITMENT))
                        .hasSize(2 * (round + 1));
            }
        }
    }

    @Test
    void anyAlteredMessageOfKeyCreationLeavesNoKeyThatAllAcknowledge() {
        Committee committee = new Committee(NodeSet.upTo(4), TrustSchemes.of(TrustModel.MAJORITY), 1);
        Function<Links, Reshare.Result> create =
                links -> KeyCreation.generate(links, committee, PARAMS, KeySpec.SigningMode.FAST, Simulation.TASK);
        for (int cheater : List.of(2, 4)) {
            Set<Wiretap.Sent> kinds = kindsSent(committee.members(), cheater, create);
            for (Wiretap.Sent kind : kinds) {
                List<Outcome<Reshare.Result>> outcomes =
                        Simulation.withCheater(committee.members(), cheater, alterFirst(kind), create);
                assertCaught(outcomes, cheater, kind);
                assertThat(outcomes)
                        .as("%s", kind)
                        .filteredOn(o -> o.id() != cheater)
                        .anyMatch(o -> o.result() == null);
            }
        }
    }

    @Test
    void membersShownDifferentMessagesOpenNothing() {
        List<Outcome<byte[]>> outcomes = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            byte[] mu = new byte[64];
            mu[63] = (byte) (links.self() / 3);
            return new Member(links, THREE, SHARES.get(links.self() - 1)).sign(mu);
        });
        assertThat(outcomes).allMatch(o -> o.failure() instanceof DisagreementException);
        assertThat(outcomes).noneMatch(o -> o.hasSent(Opening.COMMITMENT));
    }

    @Test
    void membersOnDifferentPresignaturesOpenNothing() {
        List<Outcome<Optional<byte[]>>> outcomes = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            Member member = new Member(links, THREE, SHARES.get(links.self() - 1));
            List<Presignatures> batches = List.of(member.presign(), member.presign());
            return member.attempt(new byte[64], batches.get(links.self() / 3), () -> {});
        });
        assertThat(outcomes).allMatch(o -> o.failure() instanceof DisagreementException);
        assertThat(outcomes).noneMatch(o -> o.hasSent(Opening.COMMITMENT));
    }

    @Test
    void anAbortedBatchIsWipedAndCannotMeetASecondMessage() {
        Simulation.honest(THREE, links -> {
            Member member = new Member(links, THREE, SHARES.get(links.self() - 1));
            Presignatures batch = member.presign();
            assertThatThrownBy(
                            () -> member.signing.sign(new byte[] {(byte) links.self()}, false, () -> batch, () -> {}))
                    .isInstanceOf(DisagreementException.class);
            assertThat(batch.y(0).planes()[0]).containsOnly(0);
            assertThatThrownBy(() -> member.signing.sign(new byte[64], false, () -> batch, () -> {}))
                    .hasMessage("presignatures must not be used twice");
            return null;
        });
    }

    @Test
    void aMemberThatCannotLogGivesOutNoShareOfZ() {
        List<Outcome<Object>> outcomes = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            Member member = new Member(links, THREE, SHARES.get(links.self() - 1));
            while (true) {
                member.attempt(new byte[64], member.presign(), () -> {
                    throw new IllegalStateException("disk full");
                });
            }
        });
        assertThat(outcomes).allMatch(o -> o.hasSent(Opening.VERDICT) && !o.hasSent(Opening.RESPONSE));
    }

    /** A consistent sharing of the wrong key passes every opening, so only the last check can stop it. */
    @Test
    void aSignatureThatBouncyCastleRejectsIsNotReleased() {
        List<Outcome<byte[]>> outcomes = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            int[] values = Packing.residues(SHARES.get(links.self() - 1).encode());
            values[0] = Field.add(values[0], 1);
            return new Member(links, THREE, new KeyShare(SHARES.get(0).publicKey(), values)).sign(new byte[64]);
        });
        assertThat(outcomes).allSatisfy(o -> assertThat(o.failure()).hasMessage("the signature does not verify"));
    }

    private static void alterEachKindWhileSigning(NodeSet set, int cheater, List<KeyShare> shares) {
        Set<Wiretap.Sent> kinds = kindsSent(set, cheater, sign(set, shares));
        assertThat(kinds.stream().map(Wiretap.Sent::topic).distinct()).hasSize(set.size() == 3 ? 11 : 12);
        for (Wiretap.Sent kind : kinds) {
            List<Outcome<byte[]>> outcomes = Simulation.withCheater(set, cheater, alterFirst(kind), sign(set, shares));
            assertCaught(outcomes, cheater, kind);
            Outcome<byte[]> victim = outcomes.get(set.indexOf(kind.to()));
            assertThat(victim.result()).isNull();
            for (Topic later : SENSITIVE.subList(SENSITIVE.indexOf(kind.topic()) + 1, SENSITIVE.size())) {
                assertThat(victim.hasSent(later)).as("%s after %s", later, kind).isFalse();
            }
        }
    }

    private static void assertCaught(List<? extends Outcome<?>> outcomes, int cheater, Wiretap.Sent kind) {
        Class<?> expected = kind.topic() == Step.AGREEMENT ? DisagreementException.class : CheatingException.class;
        assertThat(outcomes.stream().anyMatch(o -> o.id() != cheater && expected.isInstance(o.failure())))
                .as("an honest party catches %s", kind)
                .isTrue();
    }

    private static Function<Links, byte[]> sign(NodeSet set, List<KeyShare> shares) {
        return links -> new Member(links, set, shares.get(links.self() - 1)).sign(new byte[64]);
    }

    /** Each topic and receiver that the party sends to in an honest run. */
    private static Set<Wiretap.Sent> kindsSent(NodeSet members, int party, Function<Links, ?> protocol) {
        return Simulation.withCheater(members, 0, Wiretap.Tamper.NONE, protocol)
                .get(members.indexOf(party))
                .sent()
                .stream()
                .map(sent -> new Wiretap.Sent(sent.to(), sent.topic(), 0))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static Wiretap.Tamper alterFirst(Wiretap.Sent kind) {
        AtomicBoolean pending = new AtomicBoolean(true);
        return (index, to, message) -> to == kind.to() && message.topic() == kind.topic() && pending.getAndSet(false)
                ? Wiretap.flip(message, 0)
                : message;
    }
}
