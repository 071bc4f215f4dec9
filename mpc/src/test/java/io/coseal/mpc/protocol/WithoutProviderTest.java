package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Acvp;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The protocols, on preprocessing that the signers make themselves. */
class WithoutProviderTest {
    private static final Committee TWO = Simulation.withoutProvider(NodeSet.upTo(2));
    private static final String PREPARATORY = "(?:(?:MASKED|COIN|CHECK|SACRIFICE|DISCARD_FLAGS) )*+";

    /** Invariant "listed openings". */
    @Test
    void twoSignersMakeAKeyAndASignatureAndOpenOnlyWhatIsListed() {
        Simulation.honest(TWO.members(), links -> {
            Links alone = new ForwardingLinks(links) {
                @Override
                public CompletableFuture<byte[]> askProvider(byte[] request) {
                    throw new AssertionError("there is no provider");
                }
            };
            RecordingEngine engine =
                    new RecordingEngine(TWO.group(alone, Simulation.TASK).only(alone));
            SharedKey key = KeyGeneration.run(engine, ParameterSet.ML_DSA_44);
            FastSigning signing = new FastSigning(
                    new SignatureRelease(engine, new MessageRounds(alone, TWO.members()), false), Simulation.TASK, key);
            AtomicLong serial = new AtomicLong();

            byte[] signature = signing.sign(
                    new byte[64],
                    false,
                    () -> signing.prepare(engine, serial.getAndIncrement(), 1, 1)
                            .get(0),
                    () -> {});

            assertThat(key.publicKey().verifies(new byte[64], signature)).isTrue();
            assertThat(engine.transcript().stream()
                            .map(opened -> opened.kind() + " ")
                            .collect(Collectors.joining()))
                    .matches(PREPARATORY + "PUBLIC_KEY (" + PREPARATORY
                            + "COMMITMENT (MASKED ){7}VERDICT (RESPONSE )?)+");
            assertThat(engine.only(Opening.MASKED))
                    .allMatch(opened -> opened.bits()
                            ? Uniformity.ofWords(opened.words()) || opened.words().length < 64
                            : Uniformity.ofResidues(opened.residues()));
            return null;
        });
    }

    @Test
    @Tag("slow")
    void strictModeReproducesOneOfNistsSignaturesOfEachParameterSetAndVariant() {
        assertThat(StrictTest.sample().filter(test -> test.group().matches(".*external (hedged|deterministic)")))
                .hasSize(6)
                .allMatch(test -> test.isMetBy(StrictTest.signWithMacs(TWO, test)));
    }

    @Test
    @Tag("slow")
    void strictModeReproducesOneOfNistsKeysOfEachParameterSet() {
        for (Acvp.KeyCase test :
                IntStream.of(0, 25, 50).mapToObj(Acvp.keys()::get).toList()) {
            Committee set = test.params() == ParameterSet.ML_DSA_44 ? Simulation.withoutProvider(NodeSet.upTo(3)) : TWO;
            assertThat(Simulation.onEngines(
                            set,
                            engine -> StrictKeyGeneration.run(
                                            engine, test.params(), StrictTest.shared(engine, test.seed()))
                                    .publicKey()
                                    .encode()))
                    .containsOnly(test.publicKey());
        }
    }
}
