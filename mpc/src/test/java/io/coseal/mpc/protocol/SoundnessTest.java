package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.core.Field;
import java.math.BigInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Invariant "active security": works out each check's bound from the numbers that ship. */
class SoundnessTest {
    static Stream<Arguments> checks() {
        return Stream.of(
                arguments(
                        "gates",
                        number("majority.ProductCheck", "REPETITIONS")
                                * (number("majority.ChallengeField", "DEGREE")
                                        - Math.log(2 * number("majority.ProductCheck", "VARIABLES") + 1)
                                                / Math.log(2))),
                arguments(
                        "dealt triples",
                        bits(
                                number("threshold.SacrificingEngine", "PRIME"),
                                number("threshold.SacrificingEngine", "TRIPLE_SACRIFICES"))),
                arguments(
                        "masks",
                        bits(number("circuit.MaskCheck", "PRIME"), number("circuit.MaskCheck", "REPETITIONS"))),
                arguments("products", bits(Field.Q, number("majority.FieldTripleFactory", "SACRIFICES"))),
                arguments("MACs on bits", bits(2, number("threshold.MacKeys", "BIT_KEYS"))),
                arguments("MACs mod q", bits(Field.Q, number("threshold.MacKeys", "RESIDUE_KEYS"))),
                arguments(
                        "a lie that cancels under one MAC key",
                        bits(Field.Q, number("threshold.MacCheck", "COMBINATIONS"))),
                arguments("reshare", bits(Field.Q, number("protocol.SharingCheck", "PADS"))),
                arguments("handover", bits(Field.Q, number("custody.ShareHandover", "CHECKS"))));
    }

    /** The bound for a year of tries rests on this, which is more than the rule's 60 bits. */
    @ParameterizedTest
    @MethodSource("checks")
    void aCheatPassesWithAboutTwoToTheMinusSixtyThreeAtMost(String check, double bits) {
        assertThat(bits).as(check).isGreaterThan(62.99);
    }

    private static double bits(int choices, int repetitions) {
        assertThat(BigInteger.valueOf(choices).isProbablePrime(64)).isTrue();
        return repetitions * Math.log(choices) / Math.log(2);
    }

    private static int number(String type, String constant) {
        try {
            java.lang.reflect.Field field =
                    Class.forName("io.coseal.mpc." + type).getDeclaredField(constant);
            field.setAccessible(true);
            return field.getInt(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
