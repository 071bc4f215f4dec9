package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.link.NodeSet;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Over all 64 words of the code. */
class HexacodeTest {
    private final BinaryField code = BinaryField.of(NodeSet.upTo(5));

    /** So any two shares are independent of the secret, and any three fix it. */
    @Test
    void anyThreePlacesTakeEveryValue() {
        assertThat(NodeSet.upTo(6).subsets(3))
                .allSatisfy(places -> assertThat(words().stream()
                                .map(word -> places.ids().stream()
                                        .map(place -> word[place - 1])
                                        .toList())
                                .distinct())
                        .hasSize(64));
    }

    @Test
    void anyThreeSharesGiveTheSameWord() {
        for (NodeSet three : NodeSet.upTo(5).subsets(3)) {
            assertThat(words())
                    .allSatisfy(word -> assertThat(extend(three.ids(), place -> word[place]))
                            .isEqualTo(word));
        }
    }

    @Test
    void aConstantIsItsOwnSharing() {
        assertThat(extend(List.of(1, 2, 3), place -> 1)).containsOnly(1);
    }

    @Test
    void theProductsWithConjugatesAddUpToZero() {
        for (int[] x : words()) {
            assertThat(words())
                    .allMatch(y -> IntStream.range(0, 6)
                                    .map(place -> code.multiply(x[place], code.multiply(y[place], y[place])))
                                    .reduce(0, (a, b) -> a ^ b)
                            == 0);
        }
    }

    /** Place 0 is the secret. */
    private List<int[]> words() {
        return IntStream.range(0, 64)
                .mapToObj(i -> extend(List.of(1, 2, 3), place -> i >> 2 * (place - 1) & 3))
                .toList();
    }

    private int[] extend(List<Integer> known, IntUnaryOperator values) {
        return IntStream.range(0, 6)
                .map(x -> known.stream()
                        .mapToInt(place -> code.multiply(code.lagrange(known, place, x), values.applyAsInt(place)))
                        .reduce(0, (a, b) -> a ^ b))
                .toArray();
    }
}
