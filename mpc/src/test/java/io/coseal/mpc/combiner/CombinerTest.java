package io.coseal.mpc.combiner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.BitPacking;
import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.bench.InProcessKey;
import io.coseal.mpc.bench.InProcessSigner;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.OneTimeSigner;
import io.coseal.mpc.protocol.PartySigner;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CombinerTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final Committee COMMITTEE = new Committee(NodeSet.upTo(4), TrustSchemes.of(TrustModel.COMBINER), 2);
    private static final NodeSet SIGNERS = COMMITTEE.firstSigningSet();
    private static final InProcessKey KEY =
            InProcessKey.generate(new BenchSetting(PARAMS, KeySpec.SigningMode.FAST, COMMITTEE));
    private static final byte[] MU = new byte[64];

    @ParameterizedTest
    @EnumSource(ParameterSet.class)
    void bouncyCastleAcceptsTheSignature(ParameterSet params) {
        try (InProcessSigner signer =
                InProcessSigner.of(new BenchSetting(params, KeySpec.SigningMode.FAST, COMMITTEE))) {
            assertThat(signer.publicKey().verifies(signer.publicKey().mu(new byte[0], MU), signer.sign(MU)))
                    .isTrue();
        }
    }

    @Test
    void theNonceIsUniformAndReachesBothEnds() {
        Prg random = new Prg(LabelledHash.of("test"));
        int[] y = Stream.generate(() -> SignatureCombiner.nonce(random, PARAMS))
                .limit(4000)
                .flatMapToInt(nonce -> Arrays.stream(nonce.coefficients()))
                .map(Field::centered)
                .toArray();
        assertThat(Uniformity.holds(y, 1 - PARAMS.gamma1(), PARAMS.gamma1(), 1024))
                .isTrue();
        assertThat(Arrays.stream(y).summaryStatistics())
                .returns(1 - PARAMS.gamma1(), seen -> seen.getMin())
                .returns(PARAMS.gamma1(), seen -> seen.getMax());
    }

    /** Invariant "exact distributions". With the paper's sum of small parts, y would be bell-shaped, and here it would be one signer's part. */
    @Test
    void theYOfRealSignaturesIsUniformThoughASignerDealsNothing() {
        int[] s1 = Arrays.copyOf(Simulation.assemble(SIGNERS, KEY.shares().subList(0, 3)), PARAMS.l() * 256);
        Wiretap.Tamper zeros = (index, to, message) ->
                message.topic() == Step.DEAL ? new Message(Step.DEAL, new byte[message.body().length]) : message;
        int[] y = Stream.generate(
                        () -> sign(2, zeros, KEY.shares(), id -> MU).get(0).result())
                .limit(20)
                .flatMapToInt(signature -> {
                    int hash = PARAMS.commitmentHashBytes();
                    PolyVector cs1 =
                            PolyVector.wrap(s1).ntt().times(Challenge.ofHash(PARAMS, Arrays.copyOf(signature, hash)));
                    int[] packed = BitPacking.unpack(
                            Arrays.copyOfRange(signature, hash, signature.length), s1.length, PARAMS.maskBits());
                    return IntStream.range(0, s1.length)
                            .map(i -> PARAMS.gamma1() - packed[i] - Field.centered(cs1.coefficients()[i]));
                })
                .toArray();
        assertThat(Uniformity.holds(y, 1 - PARAMS.gamma1(), PARAMS.gamma1(), 16))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "MASKED_PAD, 0, wrong share of the pad",
        "RESPONSE_SHARES, 0, wrong response",
        "RESPONSE_SHARES, 24576, wrong response"
    })
    void aSignerThatAltersAValueIsNamedAndNoOtherIs(Step step, int bit, String fault) {
        for (int cheater : SIGNERS) {
            assertNamed(
                    sign(cheater, altering(step, message -> Wiretap.flip(message, bit)), KEY.shares(), id -> MU),
                    cheater,
                    fault);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SEEDS", "WIDTH", "ECHO", "NONCE_COMMITMENT", "MASKED_PAD", "RESPONSE_SHARES"})
    void aSignerThatSendsAMalformedMessageIsNamed(Step step) {
        assertNamed(
                sign(3, altering(step, message -> new Message(step, new byte[7])), KEY.shares(), id -> MU),
                3,
                "malformed");
    }

    @Test
    void aValueThatIsNotBelowQIsNamed() {
        Wiretap.Tamper tamper = altering(
                Step.MASKED_PAD,
                message -> new Message(
                        Step.MASKED_PAD, Packing.bytes(Residues.filled(message.body().length / 3, Field.Q))));
        assertNamed(sign(1, tamper, KEY.shares(), id -> MU), 1, "not below q");
    }

    /** Adding (δ, −A·δ) leaves the image under A as it was, so only the bound β can catch it. */
    @Test
    void aSignerWhoseShareIsShiftedAlongTheKernelIsNamed() {
        int[] delta = Residues.filled(PARAMS.l() * 256, 1);
        int[] image = KEY.publicKey().a().times(PolyVector.wrap(delta)).coefficients();
        int[] values = KEY.shares().get(1).values().clone();
        IntStream.range(0, delta.length).forEach(i -> values[i] = Field.add(values[i], delta[i]));
        IntStream.range(0, image.length)
                .forEach(i -> values[delta.length + i] = Field.subtract(values[delta.length + i], image[i]));
        List<KeyShare> shares = List.of(
                KEY.shares().get(0),
                new KeyShare(KEY.publicKey(), values),
                KEY.shares().get(2));
        assertNamed(sign(0, Wiretap.Tamper.NONE, shares, id -> MU), 2, "wrong share of the key");
    }

    /** It cheats, and then lies in its evidence: about its share, its pad or a seed. */
    @ParameterizedTest
    @CsvSource({"0, wrong share of the key", "1, committed to its pad", "2, committed to its seeds"})
    void falseEvidenceNamesOnlyItsAuthor(int which, String fault) {
        AtomicInteger count = new AtomicInteger();
        Wiretap.Tamper tamper = (index, to, message) -> message.topic() == Step.RESPONSE_SHARES
                        || (message.topic() == Step.EVIDENCE && count.getAndIncrement() == which)
                ? Wiretap.flip(message, 0)
                : message;
        assertNamed(sign(2, tamper, KEY.shares(), id -> MU), 2, fault);
    }

    @Test
    void aSignerThatCheatsAndThenLeavesIsNamed() {
        Wiretap.Tamper tamper = (index, to, message) -> {
            if (message.topic() == Step.EVIDENCE) {
                throw new IllegalStateException("leaves");
            }
            return message.topic() == Step.RESPONSE_SHARES ? Wiretap.flip(message, 0) : message;
        };
        assertNamed(sign(2, tamper, KEY.shares(), id -> MU), 2, "withheld its evidence");
    }

    /** What passes between signers cannot be proven, so it must neither stop the run nor frame its receiver. */
    @Test
    void liesToAnotherSignerDoNoHarm() {
        for (UnaryOperator<Message> lie : List.<UnaryOperator<Message>>of(
                message -> Wiretap.flip(message, 0), message -> new Message(Step.ECHO, new byte[1]))) {
            Wiretap.Tamper tamper = (index, to, message) -> to == 2 ? lie.apply(message) : message;
            assertThat(sign(1, tamper, KEY.shares(), id -> MU))
                    .allMatch(outcome -> KEY.publicKey().verifies(MU, outcome.result()));
        }
    }

    /** Invariant "single-use presignatures". */
    @Test
    void signersShownDifferentMessagesRevealNothingAndNoOneIsNamed() {
        assertThat(sign(0, Wiretap.Tamper.NONE, KEY.shares(), id -> Arrays.copyOf(new byte[] {(byte) (id / 3)}, 64)))
                .allMatch(outcome ->
                        outcome.failure() instanceof DisagreementException && !outcome.hasSent(Step.MASKED_PAD));
    }

    @Test
    void aReshareKeepsTheKeyAndRefusesWrongShares() {
        CombinerTask.Deal order = new CombinerTask.Deal(
                Bytes.EMPTY,
                Algorithm.ML_DSA_44,
                SIGNERS.ids(),
                List.of(2, 5),
                1,
                KEY.shareDigests().subList(0, 3));
        Function<List<KeyShare>, List<Reshare.Result>> reshare = shares -> {
            try (PartyThreads parties = new PartyThreads(order.nodes(), true)) {
                return parties.run(i -> KeyDealing.join(
                        parties.runs().get(i).lane(0),
                        order,
                        shares.stream().limit(3).skip(i).findFirst()));
            }
        };
        List<KeyShare> next = reshare.apply(KEY.shares()).stream()
                .flatMap(result -> result.share().stream())
                .toList();
        assertThat(Simulation.assemble(NodeSet.of(2, 5), next))
                .isEqualTo(Simulation.assemble(SIGNERS, KEY.shares().subList(0, 3)));
        assertThatThrownBy(() -> reshare.apply(KEY.shares().subList(1, 4)))
                .hasMessageContaining("node 1 used a wrong share");
    }

    private static Wiretap.Tamper altering(Step step, UnaryOperator<Message> change) {
        return (index, to, message) ->
                to == Helper.COMBINER.id() && message.topic() == step ? change.apply(message) : message;
    }

    private static void assertNamed(List<Simulation.Outcome<byte[]>> outcomes, int cheater, String fault) {
        assertThat(outcomes)
                .filteredOn(outcome -> outcome.id() != cheater)
                .hasSize(2)
                .allSatisfy(outcome -> {
                    assertThat(outcome.failure())
                            .isInstanceOf(CheatingException.class)
                            .hasMessageContaining(fault);
                    assertThat(((CheatingException) outcome.failure()).culprits())
                            .containsExactly(cheater);
                });
    }

    private static List<Simulation.Outcome<byte[]>> sign(
            int cheater, Wiretap.Tamper tamper, List<KeyShare> shares, IntFunction<byte[]> mu) {
        GroupPlan plan = new GroupPlan(
                COMMITTEE.firstSigners(), KeySpec.SigningMode.FAST, false, Simulation.TASK, GroupTuning.NEARBY);
        try (PartyThreads parties = new PartyThreads(SIGNERS, true)) {
            return parties.run(i -> {
                Run plain = parties.runs().get(i);
                Run tapped = Wiretap.around(plain, i + 1 == cheater ? tamper : Wiretap.Tamper.NONE);
                List<Wiretap.Sent> sent = ((Wiretap) tapped.lane(Run.SIGNING)).sent();
                try {
                    PartySigner signer = new OneTimeSigner(new CombinerSigning(
                            tapped, plan, shares.get(i), KEY.shareDigests().subList(0, 3)));
                    return new Simulation.Outcome<>(i + 1, signer.sign(mu.apply(i + 1), false, () -> {}), null, sent);
                } catch (RuntimeException e) {
                    plain.close();
                    return new Simulation.Outcome<>(i + 1, null, e, sent);
                }
            });
        }
    }
}
