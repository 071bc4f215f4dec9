package io.coseal.mpc.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.coseal.core.BouncyCastleMlDsa;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.BenchResult;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.bench.InProcessSigner;
import io.coseal.mpc.bench.Measurement;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.testing.Simulation;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.params.MLDSAPublicKeyParameters;
import org.bouncycastle.crypto.signers.MLDSASigner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SigningTest {
    private static final NodeSet THREE = NodeSet.upTo(3);

    @ParameterizedTest
    @CsvSource({"ML_DSA_44, 1", "ML_DSA_65, 1", "ML_DSA_87, 1", "ML_DSA_44, 2", "ML_DSA_44, 3"})
    void bouncyCastleAcceptsTheSignatureForItsMessageAlone(ParameterSet params, int tolerance) {
        try (InProcessSigner signer = InProcessSigner.of(new BenchSetting(
                params,
                KeySpec.SigningMode.FAST,
                new Committee(NodeSet.upTo(2 * tolerance + 1), TrustSchemes.of(TrustModel.MAJORITY), tolerance)))) {
            byte[] message = "to be signed".getBytes(UTF_8);
            byte[] signature = signer.sign(message);
            assertThat(verifies(signer.publicKey(), message, signature)).isTrue();
            assertThat(verifies(signer.publicKey(), new byte[1], signature)).isFalse();
            assertThat(signer.sign(message)).isNotEqualTo(signature);
        }
    }

    @Test
    void everySigningSetOfACommitteeSigns() {
        Committee committee = new Committee(NodeSet.of(1, 2, 5, 7), TrustSchemes.of(TrustModel.MAJORITY), 1);
        List<KeyShare> shares = Simulation.createKey(ParameterSet.ML_DSA_44, committee);
        FullPublicKey key = shares.get(0).publicKey();
        for (NodeSet set : committee.members().subsets(3)) {
            List<byte[]> signatures = Simulation.honest(
                    set,
                    links -> new Member(
                                    links, set, shares.get(committee.members().indexOf(links.self())))
                            .sign(key.mu(new byte[0], new byte[7])));
            assertThat(signatures).allMatch(signature -> verifies(key, new byte[7], signature));
        }
    }

    @Test
    void thePoolRefillsInTheBackgroundUpToItsBoundAndWidensOnSlowLinks() throws InterruptedException {
        List<KeyShare> shares = Simulation.createKey(
                ParameterSet.ML_DSA_44, new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1));
        try (PartyThreads parties = new PartyThreads(THREE)) {
            List<SigningGroup> groups = parties.run(i -> new SigningGroup(
                    parties.runs().get(i),
                    EngineSigning.start(
                            parties.runs().get(i),
                            new GroupPlan(
                                    new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1),
                                    KeySpec.SigningMode.FAST,
                                    false,
                                    Simulation.TASK,
                                    new GroupTuning(Duration.ofMillis(20L * i), Optional.empty(), Optional.empty())),
                            shares.get(i)),
                    e -> {}));
            SigningGroup group = groups.get(0);
            assertThat(groups).allMatch(each -> each.sizes().width() == 8);
            for (int round = 0; round < 2; round++) {
                while (groups.stream().anyMatch(SigningGroup::isRefilling)) {
                    Thread.sleep(20);
                }
                Thread.sleep(300);
                assertThat(group.attemptsMade() - group.attemptsSpent()).isBetween(24L, 32L);
                for (int signature = 0; signature < 2; signature++) {
                    parties.run(i -> groups.get(i).sign(new byte[64], false, () -> {}));
                }
            }

            groups.get(1).close();
            assertThatThrownBy(() -> group.sign(new byte[64], false, () -> {})).isInstanceOf(PeerLostException.class);
            assertThat(group.attemptsReady()).isZero();
        }
    }

    @Test
    @Tag("slow")
    void hundredsOfSignaturesVerifyAtTheStandardsRateOfRejection() {
        BenchResult figures = Measurement.run(
                new BenchSetting(
                        ParameterSet.ML_DSA_44,
                        KeySpec.SigningMode.FAST,
                        new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1)),
                Duration.ZERO,
                Duration.ofSeconds(30));
        double rejected = Math.pow(1 - 1 / 4.25, figures.width());
        assertThat(figures.attemptsPerSignature())
                .isCloseTo(figures.width() / (1 - rejected), within(25 / Math.sqrt(figures.signatures())));
    }

    @Test
    void anAttemptStaysWithinItsBudgetOfRoundsAndBytes() {
        BenchResult figures = Measurement.run(
                new BenchSetting(
                        ParameterSet.ML_DSA_65,
                        KeySpec.SigningMode.FAST,
                        new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1)),
                Duration.ZERO,
                Duration.ofSeconds(2));
        assertThat(figures.onlineRounds()).isBetween(10.0, 12.0);
        assertThat(figures.onlineBytes()).isBetween(10_000L, 60_000L);
        assertThat(figures.offlineBytes()).isBetween(100_000L, 3_000_000L);
    }

    @Test
    void aStrictBatchStaysWithinItsBudgetOfRounds() {
        assertThat(Measurement.run(
                                new BenchSetting(
                                        ParameterSet.ML_DSA_65,
                                        KeySpec.SigningMode.STRICT,
                                        new Committee(THREE, TrustSchemes.of(TrustModel.MAJORITY), 1)),
                                Duration.ZERO,
                                Duration.ZERO)
                        .onlineRounds())
                .isBetween(400.0, 600.0);
    }

    private static boolean verifies(FullPublicKey key, byte[] message, byte[] signature) {
        MLDSASigner verifier = new MLDSASigner();
        verifier.init(false, new MLDSAPublicKeyParameters(BouncyCastleMlDsa.parameters(key.params()), key.encode()));
        verifier.update(message, 0, message.length);
        return verifier.verifySignature(signature);
    }
}
