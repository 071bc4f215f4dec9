package io.coseal.mpc.threshold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.testing.ClearEngine;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Uniformity;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** On an engine in the clear, which stands for whatever the provider dealt. */
class SacrificingEngineTest {
    @Test
    void triplesAreCheckedAgainstFourOtherArrays() {
        RecordingEngine dealt = new RecordingEngine(new ClearEngine(1, 1));

        new SacrificingEngine(dealt).triples(1);

        assertThat(dealt.only(Opening.SACRIFICE))
                .filteredOn(opened -> opened.words().length > 3)
                .hasSize(2 * 4);
    }

    @Test
    void noConversionTakesAMaskThatWasNotChecked() {
        Engine wary = new SacrificingEngine(new ClearEngine(1, 1) {
            @Override
            public Mask mask(int words) {
                Mask mask = super.mask(words);
                return new Mask(mask.value().times(2), mask.summands());
            }

            @Override
            public Optional<Mask> randomIntegers(int words, int width) {
                return Optional.of(mask(words));
            }
        });

        assertThatThrownBy(() -> wary.summandsOf(wary.constant(new int[64]))).hasMessageContaining("a mask differs");
        assertThatThrownBy(() -> SecretSampling.unsigned(new SharedGates(wary.checkingPreprocessing()), 64, 4))
                .hasMessageContaining("a mask differs");
    }

    @Test
    void theCheckOfMasksRestsOnCheckedTriples() {
        Engine wary = new SacrificingEngine(new ClearEngine(1, 1) {
            @Override
            public Triples triples(int words) {
                Triples triples = super.triples(words);
                triples.c().planes()[0][words / 2] ^= 1;
                return triples;
            }
        });

        assertThatThrownBy(() -> wary.mask(1)).hasMessage("a multiplication triple is wrong");
    }

    @Test
    void noCheckedTripleOrMaskComesTwice() {
        Engine wary = new SacrificingEngine(new ClearEngine(1, 1) {
            @Override
            public Triples triples(int words) {
                Bits a = randomBits(words);
                Bits b = randomBits(words);
                return new Triples(a, b, a.and(b.planes()[0]));
            }
        });

        assertThat(Uniformity.repeats(IntStream.range(0, 3)
                        .boxed()
                        .flatMapToLong(draw -> LongStream.concat(
                                Arrays.stream(wary.triples(700).a().planes()[0]),
                                Uniformity.fingerprints(
                                        wary.unload(wary.mask(24).value()))))))
                .isZero();
    }

    @Test
    void productsAreRefusedAsTheyWouldGoUnchecked() {
        assertThatThrownBy(() -> new SacrificingEngine(new ClearEngine(1, 1)).products(1))
                .isInstanceOf(UnsupportedOperationException.class);
    }
}
