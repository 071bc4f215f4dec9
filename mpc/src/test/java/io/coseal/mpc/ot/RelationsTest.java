package io.coseal.mpc.ot;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.wire.statement.Preprocessing;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Joins all members' shares, as only a test may, and verifies every MAC and relation. */
class RelationsTest {
    static Stream<NodeSet> sets() {
        return Stream.of(Transfers.TWO, Transfers.THREE);
    }

    /** An odd number of words, and more than one batch. */
    @ParameterizedTest
    @MethodSource("sets")
    void bitsAndValuesAreUniformAndHaveTheirMacs(NodeSet members) {
        long[] bits = bits(
                members,
                Transfers.honest(members, party -> party.engine().randomBits(BitAuthenticator.MOST_WORDS + 3)));
        int[] values = values(
                members,
                Transfers.honest(members, party -> party.engine().randomShares(ResidueAuthenticator.MOST_VALUES + 5)));

        assertThat(bits).hasSize(BitAuthenticator.MOST_WORDS + 3).matches(Uniformity::ofWords);
        assertThat(values).hasSize(ResidueAuthenticator.MOST_VALUES + 5).matches(Uniformity::ofResidues);
        assertThat(Uniformity.repeats(Uniformity.fingerprints(values))).isZero();
    }

    @ParameterizedTest
    @MethodSource("sets")
    void triplesAreProducts(NodeSet members) {
        assertTriples(members, AndTriples.SMALL);
    }

    @Test
    void soAreRowsOfSeveralPieces() {
        assertTriples(Transfers.TWO, new AndTriples(2, 2 * Long.SIZE * BitAuthenticator.MOST_WORDS));
    }

    @Test
    @Tag("slow")
    void soAreTheLargestBatchesOfTheLargestSets() {
        assertTriples(NodeSet.upTo(Preprocessing.MOST_SIGNERS_WITHOUT_PROVIDER), AndTriples.LARGE);
    }

    @ParameterizedTest
    @MethodSource("sets")
    void aMaskIsTheSumOfOneSummandBelowQFromEachMember(NodeSet members) {
        List<Mask> masks = Transfers.honest(members, party -> party.engine().mask(Masks.MOST_WORDS + 1));

        int[] sum = new int[(Masks.MOST_WORDS + 1) * Long.SIZE];
        for (int member = 0; member < members.size(); member++) {
            int[] summand = summand(members, masks, member);
            assertThat(summand).matches(Uniformity::ofResidues);
            Residues.addInto(sum, 1, summand);
        }
        assertThat(values(members, each(masks, Mask::value))).isEqualTo(sum);
    }

    @Test
    void summandsAtTheEndsOfTheRangePass() {
        int[] ends = Arrays.copyOf(new int[] {Field.Q - 1, Field.Q - 2, 1, 8191, 8192, Field.Q - 8193}, Long.SIZE);
        List<Mask> masks = Transfers.honest(Transfers.TWO, party -> Masks.of(party.lane(), ends.clone()));

        assertThat(summand(Transfers.TWO, masks, 1)).isEqualTo(ends);
    }

    @ParameterizedTest
    @MethodSource("sets")
    void productsModQAreProducts(NodeSet members) {
        int count = FieldProducts.MOST_WORDS * Long.SIZE + 7;
        List<FieldTriples> products =
                Transfers.honest(members, party -> party.engine().products(count));

        int[] a = values(members, each(products, FieldTriples::a));
        int[] b = values(members, each(products, FieldTriples::b));
        assertThat(List.of(a, b)).allMatch(Uniformity::ofResidues);
        assertThat(values(members, each(products, FieldTriples::c)))
                .isEqualTo(IntStream.range(0, count)
                        .map(i -> (int) ((long) a[i] * b[i] % Field.Q))
                        .toArray());
    }

    @ParameterizedTest
    @MethodSource("sets")
    void randomIntegersAreTheSameInBothDomains(NodeSet members) {
        List<Mask> integers = Transfers.honest(
                members, party -> party.engine().randomIntegers(4, 20).orElseThrow());

        assertThat(values(members, each(integers, Mask::value)))
                .isEqualTo(summand(members, integers, 0))
                .matches(values -> Uniformity.holds(values, 0, (1 << 20) - 1, 16));
    }

    private static void assertTriples(NodeSet members, AndTriples batch) {
        List<Triples> triples = Transfers.honest(members, party -> batch.make(party.lane()));

        long[] a = bits(members, each(triples, Triples::a));
        long[] b = bits(members, each(triples, Triples::b));
        assertThat(List.of(a, b, WordArrays.xor(a, b)))
                .allMatch(words -> words.length == batch.length() / Long.SIZE && Uniformity.ofWords(words));
        assertThat(bits(members, each(triples, Triples::c))).isEqualTo(WordArrays.and(a, b));
    }

    private static int[] summand(NodeSet members, List<Mask> masks, int index) {
        long[] joined =
                bits(members, each(masks, mask -> mask.summands().get(index).joined()));
        return WordArrays.unslice(
                WordArrays.split(joined, masks.get(0).summands().get(index).width()));
    }

    private static long[] bits(NodeSet members, List<Bits> shares) {
        long alpha = Transfers.sessions(members).stream()
                .mapToLong(session -> session.macKeys().bits())
                .reduce(0, (x, y) -> x ^ y);
        long[][] planes = shares.stream().reduce(Bits::xor).orElseThrow().planes();
        for (int key = 0; key < MacKeys.BIT_KEYS; key++) {
            assertThat(planes[1 + key]).isEqualTo((alpha >>> key & 1) == 1 ? planes[0] : new long[planes[0].length]);
        }
        return planes[0];
    }

    private static int[] values(NodeSet members, List<Shares> shares) {
        int[][] planes = shares.stream().reduce(Shares::plus).orElseThrow().planes();
        for (int key = 0; key < MacKeys.RESIDUE_KEYS; key++) {
            int index = key;
            long beta = Transfers.sessions(members).stream()
                    .mapToLong(session -> session.macKeys().residues()[index])
                    .sum();
            assertThat(planes[1 + key])
                    .isEqualTo(Arrays.stream(planes[0])
                            .map(value -> (int) (beta * value % Field.Q))
                            .toArray());
        }
        return planes[0];
    }

    private static <T, P> List<P> each(List<T> shares, Function<T, P> part) {
        return shares.stream().map(part).toList();
    }
}
