package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.CircuitEvaluation;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.wire.statement.KeySpec;
import java.time.Duration;
import java.util.Optional;

/** A signing set, for the suites that run in every trust model and mode. */
public enum Model {
    MAJORITY_FAST(KeySpec.Trust.MAJORITY, 1, KeySpec.SigningMode.FAST),
    MAJORITY_OF_FIVE_FAST(KeySpec.Trust.MAJORITY, 2, KeySpec.SigningMode.FAST),
    MAJORITY_STRICT(KeySpec.Trust.MAJORITY, 1, KeySpec.SigningMode.STRICT),
    THRESHOLD_FAST(KeySpec.Trust.THRESHOLD, 1, KeySpec.SigningMode.FAST),
    THRESHOLD_STRICT(KeySpec.Trust.THRESHOLD, 1, KeySpec.SigningMode.STRICT),
    THRESHOLD_GARBLED(KeySpec.Trust.THRESHOLD, 1, KeySpec.SigningMode.STRICT),
    CUSTODIAN_FAST(KeySpec.Trust.CUSTODIAN, 2, KeySpec.SigningMode.FAST),
    CUSTODIAN_STRICT(KeySpec.Trust.CUSTODIAN, 2, KeySpec.SigningMode.STRICT),
    COMBINER_FAST(KeySpec.Trust.COMBINER, 2, KeySpec.SigningMode.FAST);

    private final KeySpec.Trust trust;
    private final int tolerance;
    private final KeySpec.SigningMode mode;

    Model(KeySpec.Trust trust, int tolerance, KeySpec.SigningMode mode) {
        this.trust = trust;
        this.tolerance = tolerance;
        this.mode = mode;
    }

    BenchSetting setting(ParameterSet params) {
        CircuitEvaluation evaluation = this == THRESHOLD_GARBLED ? CircuitEvaluation.GARBLED : CircuitEvaluation.SHARED;
        return new BenchSetting(
                params,
                mode,
                new Committee(NodeSet.upTo(trust.signers(tolerance)), trust, tolerance),
                new GroupTuning(Duration.ZERO, Optional.of(evaluation), Optional.empty()));
    }
}
