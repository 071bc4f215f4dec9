package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WholeKey;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.RecordingEngine.Opened;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "single-use presignatures", when several messages share their rounds. */
class SideBySideTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final WholeKey KEY = WholeKey.fromSeed(PARAMS, new byte[32]);
    private static final Committee THREE = Coalition.majority(3);
    private static final List<KeyShare> SHARES = KeyCreation.deal(KEY, THREE);

    /** Fewer messages than a batch has attempts, and more. */
    @ParameterizedTest
    @ValueSource(ints = {3, 7})
    void eachMessageGetsItsOwnSignatureAndNoPresignatureComesTwice(int messages) {
        List<Integer> logged = new CopyOnWriteArrayList<>();
        Simulation.honest(THREE.members(), links -> {
            Member member = member(links);
            List<SigningTask> tasks = IntStream.range(0, messages)
                    .mapToObj(i -> new SigningTask(mu(i), false, () -> logged.add(i)))
                    .toList();

            List<byte[]> signatures = signAll(member, tasks, member::presign);

            assertThat(IntStream.range(0, messages))
                    .allMatch(i -> KEY.publicKey().verifies(mu(i), signatures.get(i)));
            List<Opened> commitments = member.engine.only(Opening.COMMITMENT);
            assertThat(commitments.get(0).values())
                    .hasSize((messages + 3) / 4 * Member.WIDTH * PARAMS.k() * 256 * PARAMS.w1Bits());
            assertThat(Uniformity.repeats(commitments.stream().flatMapToLong(w1 -> Arrays.stream(w1.words()))))
                    .isZero();

            assertThat(member.engine.only(Opening.RESPONSE))
                    .allSatisfy(z -> assertThat(PolyVector.wrap(z.values()).infinityNorm())
                            .isLessThan(PARAMS.zBound()));
            return null;
        });
        assertThat(IntStream.range(0, messages)).allMatch(i -> Collections.frequency(logged, i) >= 3);
    }

    /** Node 3 has another last message, or another order. */
    @ParameterizedTest
    @ValueSource(strings = {"013", "021"})
    void membersWithDifferentListsOpenNothing(String atNode3) {
        List<Outcome<Object>> outcomes = Simulation.withCheater(THREE.members(), 0, Wiretap.Tamper.NONE, links -> {
            Member member = member(links);
            List<SigningTask> tasks = (links.self() == 3 ? atNode3 : "012")
                    .chars()
                    .mapToObj(i -> new SigningTask(mu(i), false, () -> {}))
                    .toList();
            return signAll(member, tasks, member::presign);
        });

        assertThat(outcomes)
                .allMatch(outcome -> outcome.failure() instanceof DisagreementException)
                .noneMatch(outcome -> outcome.hasSent(Opening.COMMITMENT));
    }

    /** The service can cause this, so it must get no set quarantined. */
    @Test
    void aMemberThatWasAskedForOneSignatureIsNotTakenForACheater() {
        List<Outcome<Object>> outcomes = Simulation.withCheater(THREE.members(), 0, Wiretap.Tamper.NONE, links -> {
            Member member = member(links);
            Presignatures batch = member.presign();
            return links.self() == 3
                    ? member.signing.sign(mu(0), false, () -> batch, () -> {})
                    : signAll(member, List.of(new SigningTask(mu(0), false, () -> {})), () -> batch);
        });

        assertThat(outcomes)
                .allMatch(outcome -> outcome.failure() instanceof DisagreementException)
                .noneMatch(outcome -> outcome.hasSent(Opening.COMMITMENT));
    }

    @Test
    void aBatchCannotBeTakenTwiceForOneList() {
        Simulation.honest(THREE.members(), links -> {
            Member member = member(links);
            Presignatures batch = member.presign();
            List<SigningTask> tasks = Collections.nCopies(5, new SigningTask(mu(0), false, () -> {}));

            assertThatThrownBy(() -> signAll(member, tasks, () -> batch))
                    .hasMessage("presignatures must not be used twice");
            assertThat(batch.y().planes()[0]).containsOnly(0);
            return null;
        });
    }

    @Test
    void aLaterMessageThatCannotBeLoggedGetsNoZ() {
        Simulation.honest(THREE.members(), links -> {
            Member member = member(links);
            AtomicInteger logged = new AtomicInteger();
            List<SigningTask> tasks = List.of(
                    new SigningTask(mu(0), false, logged::incrementAndGet), new SigningTask(mu(1), false, () -> {
                        throw new IllegalStateException("disk full");
                    }));

            assertThatThrownBy(() -> signAll(member, tasks, member::presign)).hasMessage("disk full");
            assertThat(member.engine.only(Opening.RESPONSE)).hasSize(logged.get());
            return null;
        });
    }

    @Test
    void theThresholdEngineSharesRoundsToo() {
        Committee two = Simulation.allOf(NodeSet.upTo(2));
        List<KeyShare> shares = KeyCreation.deal(KEY, two);
        List<SigningTask> tasks = IntStream.range(0, 5)
                .mapToObj(i -> new SigningTask(mu(i), false, () -> {}))
                .toList();

        List<byte[]> signatures = Simulation.honest(two.members(), links -> {
                    Member member = new Member(links, two, shares.get(links.self() - 1), false);
                    return signAll(member, tasks, member::presign);
                })
                .get(0);

        assertThat(IntStream.range(0, 5)).allMatch(i -> KEY.publicKey().verifies(mu(i), signatures.get(i)));
    }

    private static List<byte[]> signAll(Member member, List<SigningTask> tasks, Supplier<Presignatures> batches) {
        return member.signing.signAll(tasks.stream().map(Optional::of).toList(), batches).stream()
                .map(Optional::orElseThrow)
                .toList();
    }

    private static Member member(Links links) {
        return new Member(links, THREE.members(), SHARES.get(links.self() - 1));
    }

    private static byte[] mu(int first) {
        return Arrays.copyOf(new byte[] {(byte) first}, 64);
    }
}
