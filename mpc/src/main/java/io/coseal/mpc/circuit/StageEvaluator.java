package io.coseal.mpc.circuit;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Links;
import java.util.List;

/** A way to run each {@link StrictStage} in turn, from shared bits to shared bits. */
public interface StageEvaluator {
    List<Bits> run(StrictStage stage, List<Bits> inputs);

    /** Ends their use. */
    default void wipe() {}

    /** Gate by gate, with a round for each layer. */
    static StageEvaluator on(BooleanGates gates, BatchShape shape) {
        return (stage, inputs) -> stage.apply(gates, shape, inputs);
    }

    /** A group of engines that can also have its stages garbled, once. */
    interface Garbling {
        StageEvaluator garbled(Engine engine, Links links, BatchShape shape);
    }
}
