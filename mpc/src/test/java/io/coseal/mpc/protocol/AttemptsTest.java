package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.Coalition;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Mirror;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.RecordingEngine.Opened;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Invariant "single-use presignatures", and the guards around a release, at one member whose engine is in the clear. */
class AttemptsTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final WholeKey KEY = WholeKey.fromSeed(PARAMS, new byte[32]);
    private static final NodeSet TWO = NodeSet.upTo(2);
    private static final byte[] MU = new byte[64];

    private final RecordingEngine engine = new RecordingEngine(new ClearEngine(1, 1));
    private final AtomicLong serial = new AtomicLong();

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void membersAgreeOnTheGroupTheBatchAndTheMessageBeforeAnythingIsOpened(KeySpec.SigningMode mode) {
        List<Bytes> agreements = new ArrayList<>(List.of(
                agreement(mode, 1, 0, 0, false),
                agreement(mode, 2, 0, 0, false),
                agreement(mode, 1, 1, 0, false),
                agreement(mode, 1, 0, 1, false)));
        if (mode == KeySpec.SigningMode.STRICT) {
            agreements.add(agreement(mode, 1, 0, 0, true));
        }

        assertThat(agreements).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void aBatchServesOnceEvenIfItsRunIsAborted(KeySpec.SigningMode mode) {
        assertServesOnce(signing(mode, dissenting(), 1, key(0)));
    }

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void aMemberThatCannotLogOpensNoPartOfTheSignature(KeySpec.SigningMode mode) {
        assertThatThrownBy(() -> sign(signing(mode, new Mirror(1), 1, key(0)), false, () -> {
                    throw new IllegalStateException("disk full");
                }))
                .hasMessage("disk full");
        assertThat(engine.only(Opening.RESPONSE)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void aSignatureUnderAWrongKeyIsNotReleased(KeySpec.SigningMode mode) {
        assertThatThrownBy(() -> sign(signing(mode, new Mirror(1), 1, key(1)), false, () -> {}))
                .isInstanceOf(CheatingException.class)
                .hasMessage("the signature does not verify");
    }

    @Test
    void bitsAreSettledBeforeTheyPassToTheSigningLane() {
        AtomicInteger settled = new AtomicInteger();
        Engine producer = new ClearEngine(1, 1) {
            @Override
            public void settle() {
                settled.incrementAndGet();
            }
        };

        new StrictSigning(release(new Mirror(1), false), producer, new byte[1], key(0), Optional.empty()).wipe();

        assertThat(settled).hasValue(1);
    }

    @Test
    void aHedgedStrictSignatureOpensNothingOfRnd() {
        sign(signing(KeySpec.SigningMode.STRICT, new Mirror(1), 1, key(0)), false, () -> {});

        assertThat(engine.transcript().stream().map(Opened::kind).distinct())
                .containsExactly(Opening.MASKED, Opening.VERDICT, Opening.RESPONSE);
    }

    @Test
    void fastModeRefusesToSignDeterministically() {
        assertThatThrownBy(() -> sign(signing(KeySpec.SigningMode.FAST, new Mirror(1), 1, key(0)), true, () -> {}))
                .hasMessage("a presignature is random");
    }

    @Test
    void strictSigningFailsIfSampleInBallRunsOut() {
        StageEvaluator stages = (stage, inputs) -> {
            List<Bits> outputs = stage.apply(new SharedGates(engine), new BatchShape(PARAMS, 1), inputs);
            if (stage == StrictStage.CHALLENGE) {
                engine.addConstant(outputs.get(3), new long[] {1});
            }
            return outputs;
        };
        StrictSigning signing =
                new StrictSigning(release(new Mirror(1), false), engine, new byte[1], key(0), Optional.of(stages));

        assertThatThrownBy(() -> sign(signing, true, () -> {})).hasMessageContaining("ran out of bytes");
        assertThat(engine.only(Opening.RESPONSE)).isEmpty();
    }

    /** Each denial gets a client one more z. */
    @Test
    void aClientThatDeniesTwelveSignaturesInARowIsCheating() {
        AtomicBoolean received = new AtomicBoolean();
        SignatureRelease release = release(
                new Mirror(2, (peer, sent) -> new Message(Step.RECEIPT, new byte[] {(byte) (received.get() ? 1 : 0)})),
                true);
        IntPredicate opens = attempt -> {
            received.set(attempt == 11);
            return release.open(engine.constant(new int[1]), z -> Optional.empty())
                    .isPresent();
        };

        assertThat(IntStream.range(0, 23).filter(opens)).containsExactly(11);
        assertThatThrownBy(() -> opens.test(23)).isInstanceOf(CheatingException.class);
    }

    @Test
    void theClientsPadIsNewForEachZ() {
        SignatureRelease release = release(new Mirror(1), true);
        IntStream.range(0, 2).forEach(i -> release.open(engine.constant(new int[64]), z -> Optional.of(new byte[1])));

        assertThat(Uniformity.repeats(engine.only(Opening.RESPONSE).stream()
                        .flatMapToLong(z -> Uniformity.fingerprints(z.residues()))))
                .isZero();
    }

    /** Among three, so that every share of a random value is random. */
    @ParameterizedTest
    @EnumSource(KeySpec.SigningMode.class)
    void theBatchesOfARefillShareNoPreprocessing(KeySpec.SigningMode mode) {
        List<List<Bytes>> batches = Simulation.onEngines(
                        NodeSet.upTo(3),
                        producer -> (mode == KeySpec.SigningMode.FAST
                                        ? Presignatures.make(producer, KEY.publicKey(), 0, 2, 1)
                                        : StrictBatch.make(producer, PARAMS, 0, 2, 1, 4))
                                .stream()
                                        .map(batch -> Internals.sharesIn(batch).toList())
                                        .toList())
                .get(0);

        assertThat(batches.get(0)).hasSizeGreaterThan(50).doesNotContainAnyElementsOf(batches.get(1));
    }

    private <B extends Batch> void assertServesOnce(ModeSigner<B> signing) {
        B batch = signing.prepare(engine, 0, 1, 1).get(0);

        assertThatThrownBy(() -> signing.sign(MU, false, () -> batch, () -> {}))
                .isInstanceOf(DisagreementException.class);
        assertThat(Internals.sharesIn(batch))
                .allMatch(share -> Arrays.equals(share.toArray(), new byte[share.toArray().length]));
        assertThatThrownBy(() -> signing.sign(MU, false, () -> batch, () -> {}))
                .hasMessageContaining("must not be used twice");
    }

    private Bytes agreement(KeySpec.SigningMode mode, int group, long batch, int message, boolean deterministic) {
        Mirror links = dissenting();
        assertOpensNothing(
                signing(mode, links, group, key(0)),
                batch,
                Arrays.copyOf(new byte[] {(byte) message}, 64),
                deterministic);
        return Bytes.of(links.sent(Step.AGREEMENT).get(0));
    }

    private <B extends Batch> void assertOpensNothing(
            ModeSigner<B> signing, long number, byte[] mu, boolean deterministic) {
        B batch = signing.prepare(engine, number, 1, 1).get(0);
        engine.transcript().clear();

        assertThatThrownBy(() -> signing.sign(mu, deterministic, () -> batch, () -> {}))
                .isInstanceOf(DisagreementException.class);
        assertThat(engine.transcript()).isEmpty();
    }

    private <B extends Batch> byte[] sign(ModeSigner<B> signing, boolean deterministic, Runnable beforeRelease) {
        return signing.sign(
                MU,
                deterministic,
                () -> {
                    assertThat(serial.get()).as("attempts").isLessThan(60);
                    return signing.prepare(engine, serial.getAndIncrement(), 1, 1)
                            .get(0);
                },
                beforeRelease);
    }

    private ModeSigner<?> signing(KeySpec.SigningMode mode, Links links, int group, SharedKey key) {
        return mode == KeySpec.SigningMode.FAST
                ? new FastSigning(release(links, false), new byte[group], key)
                : new StrictSigning(release(links, false), engine, new byte[group], key, Optional.empty());
    }

    private SignatureRelease release(Links links, boolean toClientOnly) {
        return new SignatureRelease(engine, new MessageRounds(links, TWO), toClientOnly);
    }

    private SharedKey key(int shiftOfS1) {
        Committee three = Coalition.majority(3);
        int[] secrets = Simulation.assemble(three.members(), KeyCreation.deal(KEY, three));
        secrets[0] = Field.add(secrets[0], shiftOfS1);
        return new SharedKey(KEY.publicKey(), engine.constant(secrets));
    }

    private static Mirror dissenting() {
        return new Mirror(1, (peer, sent) -> Wiretap.flip(sent, 0));
    }
}
