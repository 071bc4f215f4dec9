package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.View;
import io.coseal.mpc.testing.Wiretap;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The check that what a member of a large set deals as bits is bits, at both places where bits are dealt. */
class DealtBitsTest {
    private static final NodeSet NINE = NodeSet.upTo(9);
    private static final BinaryField FIELD = BinaryField.of(NINE);

    /** Node 2 deals the element x in place of each 1, once, and on proper polynomials. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDealOfOtherElementsIsCaughtBeforeItIsUsed(boolean forMasks) {
        assertThat(run(forMasks, 2, id -> id == 2 ? 2 : 1)).allSatisfy(view -> {
            assertThat(view.failure()).hasMessage("a dealer shared something other than bits");
            assertThat(view.bodies(view.id() % 9 + 1, Opening.CHECK)).hasSize(2);
        });
    }

    /** The bits are none, or all zero, so their hash is zero and the first king announces the pad alone. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theHashOfTheBitsIsOpenedUnderAPad(boolean forMasks) {
        Supplier<Long> pad = () -> Packing.words(run(forMasks, 0, id -> forMasks ? 0 : 1)
                .get(1)
                .bodies(1, Opening.CHECK)
                .get(1))[0];

        assertThat(pad.get()).isNotEqualTo(pad.get());
    }

    @Test
    void eachCheckHashesUnderACoinOfItsOwn() {
        List<byte[]> announced = View.of(NINE, links -> {
                    Engine engine = MajorityEngine.start(links, NINE, Simulation.TASK);
                    RandomnessExtraction extraction = Internals.read(engine, "random");
                    extraction.requireBits(engine.constant(new long[] {1}), engine.constant(new long[2]));
                    extraction.requireBits(engine.constant(new long[] {1}), engine.constant(new long[2]));
                    return true;
                })
                .get(1)
                .bodies(1, Opening.CHECK);

        assertThat(announced.get(1)).isNotEqualTo(announced.get(3));
    }

    /** Each node's first deal of bits is scaled by its factor. The run stops before anything is multiplied. */
    private static List<View<Object>> run(boolean forMasks, int words, IntUnaryOperator factor) {
        return View.of(NINE, links -> {
            AtomicReference<Runnable> restore = new AtomicReference<>();
            AtomicInteger deals = new AtomicInteger();
            // A deal is four messages. Nodes 1 to 5 deal masks, and do so mod q first.
            int firstOfBits = forMasks ? 4 : 0;
            Links tapped = new Wiretap(links, (index, to, message) -> {
                if (message.topic() == Step.DEAL && deals.getAndIncrement() == firstOfBits) {
                    restore.get().run();
                }
                return message;
            });
            Engine engine = MajorityEngine.start(tapped, NINE, Simulation.TASK);
            int[][] weights = Internals.read(engine, "random", "bitInputs", "polynomial", "weights");
            int[] proper = Arrays.stream(weights).mapToInt(row -> row[0]).toArray();
            restore.set(() -> IntStream.range(0, proper.length).forEach(i -> weights[i][0] = proper[i]));
            if (!forMasks || links.self() <= 5) {
                Arrays.stream(weights).forEach(row -> row[0] = FIELD.multiply(row[0], factor.applyAsInt(links.self())));
            }
            Internals.write(Internals.read(engine, "multiplier"), "random", (IntFunction<Bits>) any -> {
                throw new IllegalStateException("the masks have passed as bits");
            });
            return forMasks
                    ? engine.mask(1)
                    : Internals.<RandomnessExtraction>read(engine, "random").checkedBits(words);
        });
    }
}
