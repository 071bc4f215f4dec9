package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Acvp;
import io.coseal.core.BouncyCastleMlDsa;
import io.coseal.core.ParameterSet;
import io.coseal.core.SingleSigner;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.majority.MajorityEngine;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.CryptoException;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.bouncycastle.crypto.signers.MLDSASigner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrictTest {
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final WholeKey KEY = WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]);
    private static final List<Topic> SENSITIVE = List.of(Opening.VERDICT, Opening.RESPONSE);

    private static final Set<Opening> PREPARATORY =
            Set.of(Opening.MASKED, Opening.COIN, Opening.SACRIFICE, Opening.CHECK, Opening.DISCARD_FLAGS);

    /** One of each parameter set, interface and variant, and every case that aims at a rejection path. */
    static Stream<Acvp.SigningCase> sample() {
        Set<String> seen = new HashSet<>();
        return Stream.concat(
                Acvp.signatures().stream().filter(test -> seen.add(test.group())),
                Acvp.rejections().stream().filter(test -> test.group().endsWith("each-path")));
    }

    @Test
    void threePartiesReproduceASampleOfNistsSignatures() {
        assertThat(sample()).hasSize(33).allMatch(test -> test.isMetBy(sign(THREE, test.key(), test.mu(), test.rnd())));
    }

    @Test
    @Tag("slow")
    void threePartiesReproduceAllOfNistsSignatures() {
        assertThat(Stream.concat(Acvp.signatures().stream(), Acvp.rejections().stream()))
                .hasSize(567)
                .allMatch(test -> test.isMetBy(sign(THREE, test.key(), test.mu(), test.rnd())));
    }

    @Test
    void theThresholdEngineReproducesASignatureOfEachParameterSet() {
        assertThat(sample().filter(test -> test.group().endsWith("external hedged")))
                .hasSize(3)
                .allMatch(test -> test.isMetBy(signWithMacs(Simulation.allOf(NodeSet.upTo(2)), test)));
    }

    @Test
    @Tag("slow")
    void theThresholdEngineReproducesTheSampleOfNistsSignaturesAndAKey() {
        AtomicInteger turn = new AtomicInteger();
        assertThat(sample())
                .hasSize(33)
                .allMatch(test -> test.isMetBy(signWithMacs(
                        Simulation.allOf(NodeSet.upTo(turn.getAndIncrement() % 11 == 0 ? 3 : 2)), test)));
        Acvp.KeyCase test = Acvp.keys().get(0);
        assertThat(Simulation.onEngines(
                        Simulation.allOf(NodeSet.upTo(2)),
                        engine -> StrictKeyGeneration.run(
                                        engine.checkingPreprocessing(), test.params(), shared(engine, test.seed()))
                                .publicKey()
                                .encode()))
                .containsOnly(test.publicKey());
    }

    static byte[] signWithMacs(Committee set, Acvp.SigningCase test) {
        List<KeyShare> shares = KeyCreation.deal(test.key(), set);
        return Simulation.honest(
                        set.members(),
                        links -> sign(
                                set.group(links, Simulation.TASK).only(links),
                                links,
                                set.members(),
                                shares,
                                test.mu(),
                                test.rnd()))
                .get(0);
    }

    @Test
    void threePartiesReproduceASampleOfNistsKeys() {
        IntStream.of(0, 25, 50).mapToObj(Acvp.keys()::get).forEach(StrictTest::assertGenerates);
    }

    @Test
    @Tag("slow")
    void threePartiesReproduceAllOfNistsKeys() {
        assertThat(Acvp.keys()).hasSize(75).allSatisfy(StrictTest::assertGenerates);
    }

    @ParameterizedTest
    @CsvSource({"ML_DSA_44, 5", "ML_DSA_65, 3", "ML_DSA_87, 3"})
    void aKeyFromASeedAndItsSignatureAreBouncyCastles(ParameterSet params, int signers) throws CryptoException {
        byte[] seed = new byte[32];
        new Random(signers).nextBytes(seed);
        NodeSet members = NodeSet.upTo(signers);
        MLDSAPrivateKeyParameters theirs = new MLDSAPrivateKeyParameters(BouncyCastleMlDsa.parameters(params), seed);
        MLDSASigner signer = new MLDSASigner();
        signer.init(true, theirs);
        signer.update(seed, 0, 32);
        List<KeyShare> shares = generate(members, params, seed);
        assertThat(shares.get(0).publicKey().encode()).isEqualTo(theirs.getPublicKey());
        assertThat(Simulation.honest(
                        members,
                        links -> sign(
                                MajorityEngine.start(links, members, Simulation.TASK),
                                links,
                                members,
                                shares,
                                shares.get(0).publicKey().mu(new byte[0], seed),
                                new byte[32])))
                .containsOnly(signer.generateSignature());
    }

    @Test
    void hedgedSignaturesDifferAndDeterministicOnesDoNot() {
        List<KeyShare> shares = KeyCreation.deal(KEY, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
        try (PartyThreads parties = new PartyThreads(THREE)) {
            List<SigningGroup> groups = parties.run(i -> new SigningGroup(
                    parties.runs().get(i),
                    EngineSigning.start(
                            parties.runs().get(i),
                            new GroupPlan(
                                    new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1),
                                    KeySpec.SigningMode.STRICT,
                                    false,
                                    Simulation.TASK,
                                    GroupTuning.NEARBY),
                            shares.get(i)),
                    e -> {}));
            assertThat(Stream.of(true, false, true, false)
                            .map(deterministic ->
                                    Bytes.of(parties.run(i -> groups.get(i).sign(new byte[64], deterministic, () -> {}))
                                            .get(0)))
                            .distinct())
                    .hasSize(3);
            assertThatThrownBy(() -> parties.run(i -> groups.get(i).sign(new byte[64], i == 0, () -> {})))
                    .hasCauseInstanceOf(AbortException.class);
        }
    }

    /** Invariant "listed openings". The message is one whose first batch is rejected, by any reason that comes. */
    @Test
    void aRejectedAttemptOpensOneBitAndNothingElse() {
        byte[] mu = IntStream.range(0, 256)
                .mapToObj(i -> Arrays.copyOf(new byte[] {(byte) i}, 64))
                .filter(candidate -> rejections(candidate) == 3)
                .findFirst()
                .orElseThrow();
        List<KeyShare> shares = KeyCreation.deal(KEY, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
        Supplier<List<RecordingEngine.Opened>> transcript = () -> Simulation.honest(THREE, links -> {
                    RecordingEngine engine = new RecordingEngine(MajorityEngine.start(links, THREE, Simulation.TASK));
                    sign(engine, links, THREE, shares, mu, new byte[32]);
                    return engine.transcript();
                })
                .get(0);
        List<RecordingEngine.Opened> first = transcript.get();
        List<RecordingEngine.Opened> unmasked = first.stream()
                .filter(opened -> !PREPARATORY.contains(opened.kind()))
                .toList();
        assertThat(unmasked)
                .extracting(RecordingEngine.Opened::kind)
                .containsExactly(Opening.VERDICT, Opening.VERDICT, Opening.RESPONSE, Opening.RESPONSE);
        assertThat(unmasked.get(0).values()).hasSize(128).containsOnly(0);
        assertThat(IntStream.range(0, 128).filter(lane -> unmasked.get(1).values()[lane] == 1))
                .containsExactly(64);
        assertThat(unmasked.subList(2, 4))
                .extracting(opened -> opened.values().length)
                .containsExactly(256, 4 * 256);

        // The secrets are the same in a second run, so whatever is really masked must differ in about half of its bits.
        List<RecordingEngine.Opened> second = transcript.get();
        for (int i = 0; i < first.size(); i++) {
            if (first.get(i).kind() == Opening.CHECK) {
                assertThat(first.get(i).values()).containsOnly(0);
            } else if (first.get(i).kind() == Opening.MASKED) {
                int[] x = first.get(i).values();
                int[] y = second.get(i).values();
                assertThat((double) IntStream.range(0, x.length)
                                .filter(j -> ((x[j] ^ y[j]) & 1) == 1)
                                .count())
                        .isCloseTo(x.length / 2.0, org.assertj.core.api.Assertions.within(3.5 * Math.sqrt(x.length)));
            }
        }
    }

    /** Invariant "active security": the first and last message of each kind and size class, and others at random. */
    @Test
    void anAlteredMessageIsCaughtBeforeTheNextSensitiveOpening() {
        byte[] mu = IntStream.range(0, 256)
                .mapToObj(i -> Arrays.copyOf(new byte[] {(byte) i}, 64))
                .filter(candidate -> rejections(candidate) == 0)
                .findFirst()
                .orElseThrow();
        List<KeyShare> shares = KeyCreation.deal(KEY, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
        Function<Links, byte[]> party = links ->
                sign(MajorityEngine.start(links, THREE, Simulation.TASK), links, THREE, shares, mu, new byte[32]);
        List<Wiretap.Sent> sent = Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, party)
                .get(1)
                .sent();
        Set<Integer> targets = new TreeSet<>();
        sent.stream()
                .filter(kind -> kind.topic() != Opening.MASKED)
                .forEach(kind -> targets.add(sent.lastIndexOf(kind)));
        new Random(7).ints(12, 0, sent.size()).forEach(targets::add);
        for (int target : targets) {
            Wiretap.Sent kind = sent.get(target);
            List<Simulation.Outcome<byte[]>> outcomes = Simulation.withCheater(
                    THREE, 2, (index, to, message) -> index == target ? Wiretap.flip(message, 0) : message, party);
            Simulation.Outcome<byte[]> victim = outcomes.get(kind.to() - 1);
            assertThat(List.of(outcomes.get(0), outcomes.get(2)))
                    .as("%s", kind)
                    .anyMatch(honest -> honest.failure() instanceof CheatingException
                            || honest.failure() instanceof DisagreementException);
            assertThat(victim.result()).isNull();
            assertThat(SENSITIVE.subList(SENSITIVE.indexOf(kind.topic()) + 1, SENSITIVE.size()))
                    .as("after %s", kind)
                    .noneMatch(victim::hasSent);
        }
    }

    /** A cheater that shifts its part alike for all passes the echo, so only the sacrifice can catch it. */
    @Test
    void aConsistentlyWrongProductIsCaught() {
        List<Simulation.Outcome<FieldTriples>> outcomes = Simulation.withCheater(
                THREE,
                0,
                Wiretap.Tamper.NONE,
                links -> MajorityEngine.start(
                                new ForwardingLinks(links) {

                                    @Override
                                    public Message receive(int from) {
                                        Message message = links.receive(from);
                                        boolean shifted =
                                                message.topic() == Step.PRODUCT_SHARES && from == (self() == 2 ? 1 : 2);
                                        return shifted
                                                ? new Message(
                                                        message.topic(),
                                                        Packing.bytes(Residues.plus(
                                                                Packing.residues(message.body()),
                                                                1,
                                                                Residues.filled(message.body().length / 3, 1))))
                                                : message;
                                    }
                                },
                                THREE,
                                Simulation.TASK)
                        .products(1));
        assertThat(outcomes)
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a product mod q is wrong"));
    }

    @Test
    void anImportOfSharesThatAreNotThisKeysFails() {
        Committee committee = new Committee(NodeSet.upTo(4), TrustSchemes.of(TrustModel.MAJORITY), 1);
        WholeKey other = WholeKey.fromSeed(ParameterSet.ML_DSA_44, Arrays.copyOf(new byte[] {1}, 32));
        List<KeyShare> shares =
                KeyCreation.deal(new WholeKey(KEY.publicKey(), other.k(), other.s1(), other.s2()), committee);
        assertThat(Simulation.withCheater(
                        committee.members(),
                        0,
                        Wiretap.Tamper.NONE,
                        links -> committee
                                .scheme()
                                .reshare(
                                        links,
                                        committee.firstSigners(),
                                        List.of(),
                                        Optional.of(links.self())
                                                .filter(committee.firstSigningSet()::contains)
                                                .map(dealer -> shares.get(links.self() - 1)),
                                        committee,
                                        ParameterSet.ML_DSA_44,
                                        Simulation.TASK)))
                .allMatch(outcome -> outcome.result() == null)
                .anyMatch(outcome -> outcome.failure().getMessage().contains("not of a short secret"));
    }

    static int rejections(byte[] mu) {
        AtomicInteger count = new AtomicInteger();
        new SingleSigner(KEY).sign(mu, new byte[32], reason -> count.incrementAndGet());
        return count.get();
    }

    private static void assertGenerates(Acvp.KeyCase test) {
        List<KeyShare> shares = generate(THREE, test.params(), test.seed());
        Committee committee = new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1);
        assertThat(shares.get(0).publicKey().encode()).isEqualTo(test.publicKey());
        assertThat(Simulation.assemble(THREE, shares))
                .isEqualTo(Simulation.assemble(
                        THREE, KeyCreation.deal(WholeKey.decode(test.params(), test.privateKey()), committee)));
    }

    private static List<KeyShare> generate(NodeSet members, ParameterSet params, byte[] seed) {
        return Simulation.onEngines(members, engine -> {
            SharedKey key = StrictKeyGeneration.run(engine, params, shared(engine, seed));
            return new KeyShare(key.publicKey(), engine.unload(key.secrets()));
        });
    }

    /** On a random polynomial, as a real seed's shares would be. */
    static Bits shared(Engine engine, byte[] bytes) {
        Bits pad = engine.randomBits(bytes.length / Long.BYTES);
        return pad.xor(engine.constant(WordArrays.xor(engine.open(Opening.MASKED, pad), Packing.words(bytes))));
    }

    private static byte[] sign(NodeSet members, WholeKey key, byte[] mu, byte[] rnd) {
        List<KeyShare> shares =
                KeyCreation.deal(key, new Committee(members, TrustSchemes.of(TrustModel.MAJORITY), members.size() / 2));
        return Simulation.honest(
                        members,
                        links -> sign(
                                MajorityEngine.start(links, members, Simulation.TASK), links, members, shares, mu, rnd))
                .get(0);
    }

    private static byte[] sign(
            Engine engine, Links links, NodeSet members, List<KeyShare> shares, byte[] mu, byte[] rnd) {
        StrictSigning signing = new StrictSigning(
                new SignatureRelease(engine, new MessageRounds(links, members), false),
                engine,
                Simulation.TASK,
                shares.get(links.self() - 1).loadInto(engine),
                Optional.empty());
        AtomicLong serial = new AtomicLong();
        return signing.sign(
                mu,
                "test",
                shared(engine, rnd),
                () -> signing.prepare(engine, serial.getAndIncrement(), 1, 2).get(0),
                () -> {});
    }
}
