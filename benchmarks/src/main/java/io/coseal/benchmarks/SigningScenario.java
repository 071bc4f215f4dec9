package io.coseal.benchmarks;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.EvaluationMode;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.Optional;

/** A signing set, for the suites that run in every trust model and mode. */
public enum SigningScenario {
    MAJORITY_FAST(TrustModel.MAJORITY, 1, KeySpec.SigningMode.FAST),
    MAJORITY_OF_FIVE_FAST(TrustModel.MAJORITY, 2, KeySpec.SigningMode.FAST),
    MAJORITY_STRICT(TrustModel.MAJORITY, 1, KeySpec.SigningMode.STRICT),
    THRESHOLD_FAST(TrustModel.THRESHOLD, 1, KeySpec.SigningMode.FAST),
    THRESHOLD_STRICT(TrustModel.THRESHOLD, 1, KeySpec.SigningMode.STRICT),
    THRESHOLD_GARBLED(TrustModel.THRESHOLD, 1, KeySpec.SigningMode.STRICT),
    THRESHOLD_NODES_FAST(TrustModel.THRESHOLD_NODES, 1, KeySpec.SigningMode.FAST),
    CUSTODIAN_FAST(TrustModel.CUSTODIAN, 2, KeySpec.SigningMode.FAST),
    CUSTODIAN_STRICT(TrustModel.CUSTODIAN, 2, KeySpec.SigningMode.STRICT),
    COMBINER_FAST(TrustModel.COMBINER, 2, KeySpec.SigningMode.FAST);

    private final TrustModel trust;
    private final int tolerance;
    private final KeySpec.SigningMode mode;

    SigningScenario(TrustModel trust, int tolerance, KeySpec.SigningMode mode) {
        this.trust = trust;
        this.tolerance = tolerance;
        this.mode = mode;
    }

    BenchSetting setting(ParameterSet params) {
        EvaluationMode evaluation = this == THRESHOLD_GARBLED ? EvaluationMode.GARBLED : EvaluationMode.SHARED;
        Committee committee = new Committee(NodeSet.upTo(trust.signers(tolerance)), TrustSchemes.of(trust), tolerance);
        GroupTuning tuning = new GroupTuning(Duration.ZERO, Optional.of(evaluation), Optional.empty());
        return new BenchSetting(params, mode, committee, tuning);
    }
}
