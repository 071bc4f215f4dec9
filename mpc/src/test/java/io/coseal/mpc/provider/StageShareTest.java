package io.coseal.mpc.provider;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.wire.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StageShareTest {
    /** The evaluator names the shape alone. Two circuits on one Δ would let it compare their labels. */
    @Test
    void anotherShapeOrSerialGivesAnotherDelta() {
        assertThat(Stream.of(
                        delta(new BatchShape(ParameterSet.ML_DSA_65, 1), 0),
                        delta(new BatchShape(ParameterSet.ML_DSA_65, 2), 0),
                        delta(new BatchShape(ParameterSet.ML_DSA_44, 1), 0),
                        delta(new BatchShape(ParameterSet.ML_DSA_65, 1), 3)))
                .doesNotHaveDuplicates();
    }

    private static long delta(BatchShape shape, long serial) {
        ProviderRequest.Session session = new ProviderRequest.Session(Bytes.EMPTY, List.of(1, 2), Bytes.EMPTY);
        return StageShare.expand(new byte[32], session, shape, serial).delta()[1];
    }
}
