package io.coseal.mpc.engine;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.testing.Uniformity;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VectorsTest {
    private final Random random = new Random(1);

    @Test
    void slicingPutsBitJOfValueIInLaneIOfSliceJ() {
        int[] values = random.ints(192, 0, Field.Q).toArray();
        long[][] slices = WordArrays.slice(values, Field.BITS);
        for (int i = 0; i < values.length; i++) {
            for (int j = 0; j < Field.BITS; j++) {
                assertThat(slices[j][i / 64] >>> i & 1).isEqualTo(values[i] >> j & 1);
            }
        }
        assertThat(WordArrays.unslice(slices)).isEqualTo(values);
    }

    @Test
    void residuesSurviveTheWireAndValuesPastQAreRefused() {
        int[] values = {0, 1, Field.Q - 1, 77};
        assertThat(Packing.residues(Packing.bytes(values))).isEqualTo(values);
        assertThatThrownBy(() -> Packing.residues(Packing.bytes(new int[] {3, Field.Q})))
                .isInstanceOf(CheatingException.class);
    }

    @Test
    void generatedResiduesAreUniformBelowQ() {
        int[] values = new Prg(LabelledHash.of("test")).residues(1_000_000);
        assertThat(Uniformity.holds(values, 0, Field.Q - 1, 4096)).isTrue();
    }

    @Test
    void aLongInnerProductOfTheLargestValuesDoesNotOverflow() {
        int[] minusOnes = Residues.filled(300_000, Field.Q - 1);
        assertThat(Residues.dot(minusOnes, minusOnes)).isEqualTo(300_000);
    }

    @Test
    void anyDegreePlusOneSharesGiveTheSecretAndFewerDoNot() {
        int[] secret = random.ints(8, 0, Field.Q).toArray();
        NodeSet holders = NodeSet.of(1, 2, 4, 7, 9);
        List<int[]> shares = Shamir.deal(secret, 2, holders);
        Function<NodeSet, int[]> combine = some -> Shamir.interpolate(
                some,
                some.ids().stream().map(id -> shares.get(holders.indexOf(id))).toList(),
                0);

        assertThat(holders.subsets(3)).hasSize(10).allMatch(some -> Arrays.equals(combine.apply(some), secret));
        assertThat(holders.subsets(2)).noneMatch(some -> Arrays.equals(combine.apply(some), secret));
    }

    @Test
    void aStockHandsOutEachTripleOnceAcrossBatches() {
        AtomicLong next = new AtomicLong();
        PreprocessingPool<Triples> pool = new PreprocessingPool<>(() -> {
            long[] serials = LongStream.generate(next::incrementAndGet).limit(5).toArray();
            return new Triples(Bits.ofPlanes(serials), Bits.ofPlanes(new long[5]), Bits.ofPlanes(new long[5]));
        });
        assertThat(IntStream.of(3, 2, 12, 1)
                        .mapToObj(pool::take)
                        .flatMapToLong(t -> LongStream.of(t.a().planes()[0])))
                .isEqualTo(LongStream.rangeClosed(1, 18).boxed().toList());
    }

    @Test
    void vectorsOfDifferentLengthsAreNotCombined() {
        Bits three = Bits.ofPlanes(new long[3]);

        assertThatThrownBy(() -> three.xor(Bits.ofPlanes(new long[4]))).hasMessage("vectors of 3 and 4 words");
        assertThatThrownBy(() -> three.and(new long[4])).hasMessage("vectors of 3 and 4 words");
        assertThatThrownBy(() -> three.cut(List.of(1, 1))).hasMessageContaining("are not parts of");
        assertThatThrownBy(() -> Residues.plus(new int[3], 1, new int[4])).hasMessage("vectors of 3 and 4 values");
    }

    @Test
    void bindingsTellFieldBoundariesApart() {
        assertThat(LabelledHash.of("p").with("ab").with("c").digest())
                .isNotEqualTo(LabelledHash.of("p").with("a").with("bc").digest());
    }

    @Test
    void topicCodesAreStable() {
        assertThat(IntStream.range(0, 256)
                        .mapToObj(code -> Topic.ofCode(code).map(topic -> code + "=" + topic))
                        .flatMap(Optional::stream)
                        .collect(joining(" ")))
                .isEqualTo("0=AGREEMENT 1=ECHO 2=SEEDS 3=PRODUCT_SHARES 4=PRODUCTS 5=DEAL 6=COIN_COMMITMENT"
                        + " 7=COIN_REVEAL 8=ANNOUNCEMENT 9=WIDTH 10=MAC_COMMITMENT 11=MAC_REVEAL 12=SUPPLY 13=RECEIPT"
                        + " 14=SUMMONS 15=NONCE_COMMITMENT 16=MASKED_PAD 17=CHALLENGES 18=RESPONSE_SHARES 19=EVIDENCE"
                        + " 20=RULING 21=LABELS 22=TRANSFER_KEYS 23=TRANSFER_CIPHERTEXTS 24=SEED_TREES 25=CORRECTIONS"
                        + " 26=CROSS_TERMS 27=PRODUCT_PROOF 28=ADMITTED 64=MASKED 65=COIN 66=CHECK 67=SACRIFICE"
                        + " 68=DISCARD_FLAGS 69=PUBLIC_KEY 70=COMMITMENT 71=VERDICT 72=RESPONSE");
    }
}
