package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import java.util.List;

/** A way to run each {@link Stage} in turn, from shared bits to shared bits. */
public interface Stages {
    List<Bits> run(Stage stage, List<Bits> inputs);

    /** Ends their use. */
    default void wipe() {}

    /** Gate by gate, with a round for each layer. */
    static Stages on(Logic gates, Shape shape) {
        return (stage, inputs) -> stage.apply(gates, shape, inputs);
    }
}
