package io.coseal.mpc.threshold;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Shape;
import io.coseal.wire.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StageShareTest {
    /** The evaluator names the shape alone. Two circuits on one Δ would let it compare their labels. */
    @Test
    void anotherShapeOrSerialGivesAnotherDelta() {
        assertThat(Stream.of(
                        delta(new Shape(ParameterSet.ML_DSA_65, 1), 0),
                        delta(new Shape(ParameterSet.ML_DSA_65, 2), 0),
                        delta(new Shape(ParameterSet.ML_DSA_44, 1), 0),
                        delta(new Shape(ParameterSet.ML_DSA_65, 1), 3)))
                .doesNotHaveDuplicates();
    }

    private static long delta(Shape shape, long serial) {
        Request.Session session = new Request.Session(Bytes.EMPTY, List.of(1, 2), Bytes.EMPTY);
        return StageShare.expand(new byte[32], session, shape, serial).delta()[1];
    }
}
