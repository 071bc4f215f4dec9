package io.coseal.mpc.threshold;

import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.wire.statement.TrustModel;

/** A trust model on the threshold engine, with some source of preprocessing. */
public record ThresholdScheme(TrustModel model, PreprocessingSource.Factory source) implements TrustScheme {
    @Override
    public EngineGroup agreeOnGroup(Links links, NodeSet signers, byte[] task) {
        return ThresholdGroup.agree(links, signers, task, source);
    }

    /** For the MACs. */
    @Override
    public int memoryFactor() {
        return 2;
    }

    @Override
    public boolean canGarble() {
        return model.helper().isPresent();
    }
}
