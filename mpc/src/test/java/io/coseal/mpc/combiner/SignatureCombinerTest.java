package io.coseal.mpc.combiner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.Matrix;
import io.coseal.core.NttVector;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Span;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Helper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The combiner's own checks, each alone. */
class SignatureCombinerTest {
    private static final int N = ParameterSet.N;
    private static final int HALF = 4 * N;
    private static final NodeSet SIGNERS = Signers.COMMITTEE.members();
    private static final Matrix A = Signers.KEY.publicKey().a();
    private static final CombinerTask.Sign TASK = new CombinerTask.Sign(
            Bytes.EMPTY,
            Algorithm.ML_DSA_44,
            Bytes.of(Signers.KEY.publicKey().encodeInFull()),
            SIGNERS.ids(),
            Signers.KEY.shareDigests());

    /** Signer 3, whose weight is 1, adds (δ, −A·δ) to the last of two attempts. One half is short, and the other is not. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aShiftThatKeepsTheImageAndOneBoundIsNamed(boolean shortInS1) {
        int[] unit = Arrays.copyOf(new int[] {1}, HALF);
        int[] delta = shortInS1 ? unit : preimageOf(unit);
        int[] image = A.times(PolyVector.wrap(delta)).coefficients();
        assertThat(shortInS1 ? delta : image).isEqualTo(unit);
        Wiretap.Tamper shift = (index, to, message) -> {
            if (message.topic() != Step.RESPONSE_SHARES) {
                return message;
            }
            int[] responses = Packing.residues(message.body());
            for (int i = 0; i < HALF; i++) {
                responses[2 * HALF + i] = Field.add(responses[2 * HALF + i], delta[i]);
                responses[3 * HALF + i] = Field.subtract(responses[3 * HALF + i], image[i]);
            }
            return new Message(message.topic(), Packing.bytes(responses));
        };

        Outcome<byte[]> honest = Signers.run(
                        2, links -> links.self() == 3 ? new Wiretap(links, shift) : links, Signers::sign)
                .get(0);

        assertThat(honest.failure()).hasMessageContaining("node 3 sent a wrong response");
        assertThat(honest.sent())
                .filteredOn(sent -> sent.topic() == Step.RESPONSE_SHARES)
                .hasSize(1);
    }

    @Test
    void ifTwoSignersGiveNoEvidenceNeitherIsNamed() {
        Wiretap.Tamper leaving = (index, to, message) -> {
            if (message.topic() == Step.EVIDENCE) {
                throw new IllegalStateException("leaves");
            }
            return message.topic() == Step.RESPONSE_SHARES ? Wiretap.shift(message, 0) : message;
        };
        Wiretap.Tamper silent =
                (index, to, message) -> message.topic() == Step.EVIDENCE ? leaving.apply(index, to, message) : message;

        assertThat(Signers.run(
                                1,
                                links -> new Wiretap(
                                        links,
                                        List.of(Wiretap.Tamper.NONE, leaving, silent)
                                                .get(links.self() - 1)),
                                Signers::sign)
                        .get(0)
                        .failure())
                .hasMessageContaining("nodes 2, 3 gave no evidence")
                .isInstanceOfSatisfying(
                        CheatingException.class, e -> assertThat(e.culprits()).isEmpty());
    }

    @ParameterizedTest
    @CsvSource({"0, 1", "3, 2", "255, 8"})
    void noSignerCanWidenABatchPastEight(int asked, int width) {
        List<Message> announced = new ArrayList<>();
        new SignatureCombiner(
                signerLinks(
                        announced,
                        new Message(Step.WIDTH, new byte[] {(byte) asked}),
                        zeros(Step.ECHO),
                        zeros(Step.ECHO)),
                TASK,
                new byte[1]);

        assertThat(announced.get(announced.size() - 1).body()).containsExactly(width);
    }

    /** Only a fault in the combiner itself could make one. */
    @Test
    void aSignatureThatDoesNotVerifyIsNotAnnounced() {
        List<Message> announced = new ArrayList<>();
        SignatureCombiner combining = new SignatureCombiner(
                signerLinks(announced, new Message(Step.WIDTH, new byte[1]), zeros(Step.ECHO), zeros(Step.ECHO)),
                TASK,
                new byte[1]);
        announced.clear();

        assertThatThrownBy(() -> combining.release(Signers.MU, Optional.of(new byte[Signers.PARAMS.signatureBytes()])))
                .hasMessage("the signature does not verify");
        assertThat(announced).isEmpty();
    }

    @Test
    void theCombinersNoncesAreItsOwnWhateverTheSignersSend() {
        Supplier<Long> first = () -> Internals.<Prg>read(
                        new SignatureCombiner(
                                signerLinks(
                                        new ArrayList<>(),
                                        new Message(Step.WIDTH, new byte[1]),
                                        zeros(Step.ECHO),
                                        zeros(Step.ECHO)),
                                TASK,
                                new byte[1]),
                        "random")
                .words(1)[0];

        assertThat(first.get()).isNotEqualTo(first.get());
    }

    @Test
    void aRunStartsOnlyIfAllNameItsSummonsAndItsIdentifierIsFresh() {
        Supplier<byte[]> id = () -> signerLinks(
                        new ArrayList<>(), new Message(Step.AGREEMENT, SignerLinks.digestOf(TASK)), zeros(Step.SEEDS))
                .convene(TASK);

        assertThat(id.get()).isNotEqualTo(id.get());
        for (Step step : List.of(Step.AGREEMENT, Step.SEEDS)) {
            assertThatThrownBy(() -> signerLinks(new ArrayList<>(), zeros(step)).convene(TASK))
                    .isInstanceOf(DisagreementException.class);
        }
        assertThat(SignerLinks.digestOf(TASK))
                .isNotEqualTo(SignerLinks.digestOf(new CombinerTask.Sign(
                        Bytes.of(new byte[1]),
                        TASK.algorithm(),
                        TASK.fullPublicKey(),
                        TASK.signers(),
                        TASK.shareDigests())));
    }

    @Test
    void aMessageOfTheRightLengthAndAnotherTopicNamesItsSender() {
        assertThatThrownBy(() ->
                        signerLinks(new ArrayList<>(), zeros(Step.ECHO)).receive(2, Step.SEEDS, LabelledHash.BYTES))
                .isInstanceOfSatisfying(
                        CheatingException.class, e -> assertThat(e.culprits()).containsExactly(2));
    }

    @Test
    void aCommitmentToAPadServesOneGroupAuthorAndBatch() {
        assertThat(Stream.of(
                                SignerContribution.commitment(new byte[1], 1, 0, new int[1]),
                                SignerContribution.commitment(new byte[2], 1, 0, new int[1]),
                                SignerContribution.commitment(new byte[1], 2, 0, new int[1]),
                                SignerContribution.commitment(new byte[1], 1, 1, new int[1]))
                        .map(Bytes::of))
                .doesNotHaveDuplicates();
    }

    @Test
    void aSummonsThatDoesNotAddUpIsInvalid() {
        for (List<Integer> signers : List.of(List.of(1, 2), List.of(2, 1, 3), List.of(1, 2, 2))) {
            assertThatThrownBy(() -> new CombinerTask.Sign(
                            Bytes.EMPTY, Algorithm.ML_DSA_44, Bytes.EMPTY, signers, TASK.shareDigests()))
                    .hasMessageContaining("do not match");
        }
        for (int tolerance : List.of(0, 2)) {
            assertThatThrownBy(() -> new CombinerTask.Deal(
                            Bytes.EMPTY, Algorithm.ML_DSA_44, List.of(), List.of(1, 2, 2), tolerance, List.of()))
                    .hasMessageContaining("too few holders");
        }
    }

    private static Message zeros(Step step) {
        return new Message(step, new byte[LabelledHash.BYTES]);
    }

    /** Every signer sends these messages, and nothing more. */
    private static SignerLinks signerLinks(List<Message> announced, Message... fromEach) {
        Map<Integer, Integer> read = new HashMap<>();
        return new SignerLinks(
                new Links() {
                    @Override
                    public int self() {
                        return Helper.COMBINER.id();
                    }

                    @Override
                    public void send(int to, Message message) {
                        announced.add(message);
                    }

                    @Override
                    public Message receive(int from) {
                        return fromEach[read.merge(from, 1, Integer::sum) - 1];
                    }
                },
                SIGNERS);
    }

    /** This A is square, and in the NTT domain it is 256 systems of four equations. */
    private static int[] preimageOf(int[] image) {
        List<int[]> columns = Stream.concat(
                        IntStream.range(0, 4).mapToObj(j -> {
                            int[] unit = new int[HALF];
                            unit[j * N] = 1;
                            return A.times(PolyVector.wrap(unit));
                        }),
                        Stream.of(PolyVector.wrap(image)))
                .map(column -> column.ntt().values())
                .toList();
        int[] solution = new int[HALF];
        for (int point = 0; point < N; point++) {
            int first = point;
            List<int[]> equations = IntStream.range(0, 4)
                    .mapToObj(row -> columns.stream()
                            .mapToInt(column -> column[row * N + first])
                            .toArray())
                    .toList();
            for (int[] solved : Span.reduced(equations, Field.Q)) {
                solution[
                                IntStream.range(0, 4)
                                                        .filter(j -> solved[j] == 1)
                                                        .findFirst()
                                                        .orElseThrow()
                                                * N
                                        + point] =
                        solved[4];
            }
        }
        return NttVector.wrap(solution).inverse().coefficients();
    }
}
