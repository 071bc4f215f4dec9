package io.coseal.mpc.combiner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.core.Challenge;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.OneTimeSigner;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a signer hides, and what it refuses. */
class CombinerSigningTest {
    /** The share and the pad are zero, so all that is left is the masks. */
    @Test
    void aSignersPadAndShareOfS2GoUnderMasksOfEachPairSeedAndBatch() {
        KeyShare zero = new KeyShare(Signers.KEY.publicKey(), new int[SharedKey.length(Signers.PARAMS)]);
        List<Challenge> challenge = List.of(Challenge.ofHash(Signers.PARAMS, new byte[32]));

        assertThat(Uniformity.repeats(Stream.of(
                                new int[] {1, 2, 1}, new int[] {3, 2, 1}, new int[] {1, 3, 1}, new int[] {1, 2, 2})
                        .map(each -> new SignerContribution(
                                2,
                                Signers.COMMITTEE.members(),
                                zero,
                                new int[1024],
                                new TreeMap<>(Map.of(1, new byte[each[0]], 3, new byte[each[1]])),
                                new byte[each[2]]))
                        .flatMap(own ->
                                Stream.of(own.maskedPad(), Arrays.copyOfRange(own.responses(challenge), 1024, 2048)))
                        .flatMapToLong(Uniformity::fingerprints)))
                .isZero();
    }

    @Test
    void aSignersPadsAreFreshEvenIfAllOthersDealZeros() {
        UnaryOperator<Links> zeros = links -> View.hearing(
                links,
                (from, message) -> message.topic() == Step.DEAL
                        ? new Message(Step.DEAL, new byte[message.body().length])
                        : message);

        assertThat(Uniformity.repeats(
                        Signers.run(1, zeros, signer -> signer.prepare(0).orElseThrow()).stream()
                                .flatMap(outcome -> outcome.result().stream())
                                .flatMapToLong(pad -> Uniformity.fingerprints(pad.share()))))
                .isZero();
    }

    @Test
    void pairSeedsAreFreshAndKeptAndEachBatchHasItsOwnNonce() {
        List<Bytes> heard = new CopyOnWriteArrayList<>();
        UnaryOperator<Links> tap = links -> View.hearing(links, (from, message) -> {
            if (links.self() == 3 && (message.topic() == Step.SEEDS || message.topic() == Step.NONCE_COMMITMENT)) {
                heard.add(Bytes.of(message.body().clone()));
            }
            return message;
        });

        List<Outcome<Integer>> seedsKept = Signers.run(8, tap, signer -> {
            // The same pad each time, so that the nonce cannot owe its freshness to that.
            AtomicLong serial = new AtomicLong();
            IntStream.range(0, 2)
                    .forEach(i -> signer.sign(
                            Signers.MU,
                            false,
                            () -> new CombinerSigning.Pad(serial.getAndIncrement(), new int[8 * 1024]),
                            () -> {}));
            return Internals.<Map<?, ?>>read(signer, "seeds").size();
        });

        assertThat(seedsKept).extracting(Outcome::result).containsOnly(2);
        assertThat(heard).hasSizeGreaterThanOrEqualTo(5).doesNotHaveDuplicates();
    }

    @Test
    void aSignerThatCannotLogSendsNoResponseAndItsPadIsSpent() {
        assertThat(Signers.run(1, links -> links, signer -> {
                    CombinerSigning.Pad pad = signer.prepare(0).orElseThrow().get(0);
                    Throwable first = catchThrowable(() -> signer.sign(Signers.MU, false, () -> pad, () -> {
                        throw new IllegalStateException("disk full");
                    }));
                    assertThat(first).hasMessage("disk full");
                    assertThat(pad.share()).containsOnly(0);
                    return catchThrowable(() -> signer.sign(Signers.MU, false, () -> pad, () -> {}));
                }))
                .allSatisfy(outcome -> assertThat(outcome.result()).hasMessage("a pad must not be used twice"))
                .noneMatch(outcome -> outcome.hasSent(Step.RESPONSE_SHARES));
    }

    @Test
    void aSignerRefusesToSignDeterministically() {
        assertThat(Signers.run(
                        1,
                        links -> links,
                        signer -> catchThrowable(() -> new OneTimeSigner(signer).sign(Signers.MU, true, () -> {}))))
                .anySatisfy(outcome -> assertThat(outcome.result()).hasMessage("the combiner's nonce is random"));
    }

    @Test
    void aSignerVerifiesTheCombinersSignatureAndShowsItNoShareUnasked() {
        UnaryOperator<Links> spoiled = links -> View.hearing(
                links,
                (from, message) ->
                        links.self() == 2 && message.topic() == Opening.RESPONSE ? Wiretap.flip(message, 0) : message);
        List<Outcome<byte[]>> outcomes = Signers.run(1, spoiled, Signers::sign);

        assertThat(outcomes.get(1).failure()).hasMessage("the combiner's signature does not verify");
        assertThat(outcomes).noneMatch(outcome -> outcome.hasSent(Step.EVIDENCE));
    }
}
