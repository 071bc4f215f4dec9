package io.coseal.mpc.protocol;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.RecordingEngine.Opened;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Invariants "no assembly" and "listed openings": a run opens what the closed list allows, and nothing else. */
class OpeningsTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_65;
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final List<KeyShare> SHARES =
            Simulation.createKey(PARAMS, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
    private static final Set<Opening> ALWAYS =
            EnumSet.of(Opening.MASKED, Opening.COIN, Opening.CHECK, Opening.SACRIFICE, Opening.DISCARD_FLAGS);

    @Test
    void keyGenerationOpensNothingOfTheKeyButRhoAndT() {
        Simulation.onEngines(THREE, plain -> {
            RecordingEngine engine = new RecordingEngine(plain);
            SharedKey key = KeyGeneration.run(engine, PARAMS);
            KeyCheck.run(engine, key);

            List<Opened> transcript = engine.transcript();
            assertThat(transcript.stream().filter(opened -> !ALWAYS.contains(opened.kind())))
                    .singleElement()
                    .satisfies(t ->
                            assertThat(t.values()).isEqualTo(key.publicKey().t().coefficients()));
            // The checks of preprocessing open zeros, and the key check its one bit.
            assertThat(only(Opening.CHECK, transcript))
                    .filteredOn(opened -> Arrays.stream(opened.values()).anyMatch(value -> value != 0))
                    .singleElement()
                    .satisfies(verdict -> assertThat(verdict.values()).hasSize(64));
            assertMasksAreUniform(transcript);
            return null;
        });
    }

    @Test
    void preprocessingOpensNothingThatIsNotMasked() {
        List<Simulation.Outcome<List<Opened>>> outcomes =
                Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
                    Member member = new Member(links, THREE, SHARES.get(links.self() - 1));
                    member.presign();
                    return member.engine.transcript();
                });
        assertThat(outcomes.get(0).sent().stream().map(Wiretap.Sent::topic).filter(Opening.class::isInstance))
                .containsOnly(Opening.MASKED, Opening.COIN, Opening.CHECK, Opening.DISCARD_FLAGS);
        // Among three, an opening is a share to one peer and a tag to the other. So the transcript misses none.
        assertThat(outcomes.get(0).result().stream().<Topic>map(Opened::kind))
                .isEqualTo(outcomes.get(0).sent().stream()
                        .filter(sent -> sent.to() == 2 && sent.topic() instanceof Opening)
                        .map(Wiretap.Sent::topic)
                        .toList());
        assertMasksAreUniform(outcomes.get(0).result());
    }

    @Test
    void aBatchOpensW1ThenOneBitAnAttemptThenOnlyTheFirstAcceptedZ() {
        Simulation.honest(THREE, links -> {
            Member member = new Member(links, THREE, SHARES.get(links.self() - 1));
            Set<Integer> acceptedCounts = new HashSet<>();
            while (!acceptedCounts.containsAll(List.of(0, 1, 2))) {
                Presignatures batch = member.presign();
                member.engine.transcript().clear();
                Optional<byte[]> signature = member.attempt(new byte[64], batch, () -> {});
                acceptedCounts.add(Math.min(2, checkBatch(member.engine.transcript(), signature)));
            }
            return null;
        });
    }

    /** Gives the number of accepted attempts. */
    private static int checkBatch(List<Opened> transcript, Optional<byte[]> signature) {
        assertThat(transcript.stream().map(opened -> opened.kind().name()).collect(joining(" ")))
                .matches("COMMITMENT( MASKED){7} VERDICT( RESPONSE)*");
        assertThat(transcript.get(0).values()).hasSize(Member.WIDTH * PARAMS.k() * 256 * PARAMS.w1Bits());
        assertMasksAreUniform(transcript);

        int[] verdicts = only(Opening.VERDICT, transcript).get(0).values();
        assertThat(verdicts).hasSize(64 * Member.WIDTH);
        assertThat(IntStream.range(0, verdicts.length).filter(i -> verdicts[i] != 0))
                .allMatch(i -> i % 64 == 0);
        int accepted = Arrays.stream(verdicts).sum();

        List<Opened> responses = only(Opening.RESPONSE, transcript);
        assertThat(responses).hasSizeBetween(Math.min(1, accepted), accepted).allSatisfy(z -> {
            assertThat(z.values()).hasSize(PARAMS.l() * 256);
            assertThat(PolyVector.wrap(z.values()).infinityNorm()).isLessThan(PARAMS.zBound());
        });
        // Any z but the last must be one whose hint fails.
        int[] w1 = transcript.get(0).values();
        int[] attempts = IntStream.range(0, Member.WIDTH)
                .filter(i -> verdicts[64 * i] == 1)
                .toArray();
        for (int i = 0; i < responses.size(); i++) {
            Optional<byte[]> completed = SHARES.get(0)
                    .publicKey()
                    .completeSignature(
                            challenge(w1, attempts[i]),
                            PolyVector.wrap(responses.get(i).values()));
            assertThat(completed.orElse(null)).isEqualTo(i < responses.size() - 1 ? null : signature.orElse(null));
        }
        return accepted;
    }

    private static Challenge challenge(int[] slicedBits, int attempt) {
        int length = PARAMS.k() * 256;
        int[] w1 = new int[length];
        for (int bit = 0; bit < PARAMS.w1Bits(); bit++) {
            for (int i = 0; i < length; i++) {
                w1[i] |= slicedBits[(bit * Member.WIDTH + attempt) * length + i] << bit;
            }
        }
        return Challenge.of(PARAMS, new byte[64], PolyVector.wrap(w1));
    }

    /** Short or sparse secrets fail this. The bits of a value below q are within 0.1% of fair. */
    private static void assertMasksAreUniform(List<Opened> transcript) {
        for (Opened opened : only(Opening.MASKED, transcript)) {
            if (opened.bits()) {
                double tolerance = 0.001 + 3.5 / Math.sqrt(opened.values().length);
                assertThat(Arrays.stream(opened.values()).average().orElseThrow())
                        .isCloseTo(0.5, within(tolerance));
            } else {
                assertThat(Uniformity.holds(opened.values(), 0, Field.Q - 1, 32))
                        .isTrue();
            }
        }
    }

    private static List<Opened> only(Opening kind, List<Opened> transcript) {
        return transcript.stream().filter(opened -> opened.kind() == kind).toList();
    }
}
